/* A retain cycle as a diagram: a box for each step, and an arrow from the last to the first.
 * It is a list that page.css draws, so that its text wraps instead of shrinking. */
/* global element, format */
/* exported cycleDiagram */
'use strict';

const MOST_CYCLE_STEPS = 16;

function cycleStep({kind, name, edge}) {
    return element(
        `li.${kind}`, null, element('div.object', null, name), element('div.edge', null, edge));
}

function cycleDiagram(cycle) {
    const steps = cycle.slice(0, MOST_CYCLE_STEPS);
    if (steps.length < cycle.length)
        steps.push(
            {kind: 'malloc', name: format.counted(cycle.length - steps.length, 'more step')});
    return element('ol.cycle', {'aria-label': 'Each holds the next, and the last the first'},
        steps.map(cycleStep));
}
