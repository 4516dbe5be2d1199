/* A retain cycle as a diagram: a box for each step, and an arrow from the last to the first. */
/* global format, shape */
/* exported cycleDiagram */
'use strict';

const CYCLE = {
    width: 600,
    left: 30,
    box: 26,
    gap: 28,
    arrow: 50,
    letters: 72,
    steps: 16
};

function cycleText(text, x, y) {
    const shown = text.length > CYCLE.letters ? `${text.slice(0, CYCLE.letters - 1)}…` : text;
    return shape('text', {x, y}, shown, shape('title', null, text));
}

function cycleStep({kind, name, edge}, index, steps) {
    const {width, left, box, gap, arrow} = CYCLE;
    const top = 1 + index * (box + gap);
    const down = `M${arrow} ${top + box}v${gap - 1}m-4 -6l4 6l4 -6`;
    const back = `M${arrow} ${top + box}v${gap / 2}H8V${box / 2}H${left - 1}m-6 -4l6 4l-6 4`;
    return [
        shape(`g.${kind}`, null,
            shape('rect', {x: left, y: top, width: width - left - 1, height: box, rx: 5}),
            cycleText(name, left + 10, top + box / 2 + 4)),
        shape('g.edge', null, shape('path', {d: index + 1 < steps.length ? down : back}),
            cycleText(edge, arrow + 12, top + box + gap / 2 + 4)),
    ];
}

function cycleDiagram(cycle) {
    const steps = cycle.slice(0, CYCLE.steps);
    if (steps.length < cycle.length) {
        const name = format.counted(cycle.length - steps.length, 'more step');
        steps.push({kind: 'malloc', name, edge: ''});
    }
    const viewBox = `0 0 ${CYCLE.width} ${steps.length * (CYCLE.box + CYCLE.gap)}`;
    const label = steps.map(({name, edge}) => `${name} ${edge}`).join('; ');
    return shape('svg.cycle', {viewBox, 'role': 'img', 'aria-label': label}, steps.map(cycleStep));
}
