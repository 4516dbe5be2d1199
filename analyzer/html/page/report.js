/* Lays out the report, and redraws it when the process filter changes. */
/* global FlameGraph, Graph, HotSpots, MEASURES, NONE, Timeline, addSection, adviceCards */
/* global aliveAtPeak, disclosure, element, fill, findingCard, findingCards, format, noteList */
/* global pageData, processName, processTable, rowsWhere, startPage, summaryTiles */
'use strict';

const graph = new Graph(pageData.graph);
const allProcesses = pageData.processes.map((process, row) => ({...process, row}));
let chosenProcess = NONE;

function isInView(process) {
    return chosenProcess === NONE || process === chosenProcess;
}

function findingsInView(findings) {
    return findings.filter(finding => finding.process_rows.some(isInView));
}

/* A function keeps its colour wherever it appears. */
function paintBox({name, kind}) {
    if (kind !== 'user')
        return {hue: 215, saturation: kind === 'block' ? 75 : 12, strength: 0.4};
    const hash =
        [...name].reduce((code, letter) => ((code + letter.codePointAt(0)) * 389) % 997, 0);
    return {hue: 14 + hash % 32, saturation: 85, strength: 0.55 + hash % 7 / 20};
}

function buildFlameGraph() {
    const leafOf = site =>
        (pageData.literals[graph.sites.literal[site]] || {}).name || '__block variable';
    return new FlameGraph({
        runs: [{graph, leafOf}],
        measure: pageData.ranking in MEASURES ? pageData.ranking : 'copies',
        wanted: (run, site) => isInView(graph.sites.process[site]),
        paint: paintBox,
        describe: ({value}, measure, root) =>
            `${MEASURES[measure].write(value)} (${format.percent(value, root.value)})`,
    });
}

function lesserFindings(title, {listed, unlisted}) {
    const findings = findingsInView(listed);
    const rest = unlisted ? `, and ${format.number(unlisted)} more that --top 0 would list` : '';
    return findings.length > 0 &&
        disclosure(
            `${title} (${findings.length}${rest})`, () => findingCards(findings, findingCard));
}

function findingsContent(findings) {
    return [
        findings.length ? findingCards(findings, findingCard) : element('p', null, 'No findings.'),
        lesserFindings('Hints that debug information would settle', pageData.hints),
        lesserFindings('Still reachable, so not leaked', pageData.reachable),
    ];
}

function processFilter(onChange) {
    const options =
        allProcesses.map(process => element('option', {value: process.row}, processName(process)));
    const onchange = event => {
        chosenProcess = Number(event.target.value);
        onChange();
    };
    return allProcesses.length > 1 &&
        element('select', {'id': 'process', 'aria-label': 'Process', onchange},
            element('option', {value: NONE}, `All ${allProcesses.length} processes`), options);
}

function startReport() {
    const [flame, spots, timeline] =
        [buildFlameGraph(), new HotSpots(graph, pageData), new Timeline()];
    const peak = element('div');
    const summary = addSection('summary', 'Summary');
    const findings = addSection('findings', 'Findings');
    if (pageData.advice.length) {
        const scope = allProcesses.length > 1 && element('p.remark', null, 'For all processes.');
        addSection('advice', 'Advice', scope, adviceCards(pageData.advice));
    }
    addSection('flame-graph', 'Flame graph', flame.content);
    addSection('hot-spots', 'Hot spots', spots.content);
    addSection('timeline', 'Timeline', timeline.content, peak);
    const processes = addSection('processes', 'Processes');

    const redraw = () => {
        const view = {
            graph,
            sites: rowsWhere(graph.sites.rows, site => isInView(graph.sites.process[site])),
            processes: allProcesses.filter(({row}) => isInView(row)),
            findings: findingsInView(pageData.findings),
        };
        fill(summary, summaryTiles(view), noteList(pageData.notes));
        fill(findings, findingsContent(view.findings));
        flame.rebuild();
        spots.show(view.sites);
        timeline.show(view.processes);
        fill(peak, aliveAtPeak(view));
        fill(processes, processTable(view.processes));
    };
    const programs = [...new Set(allProcesses.map(({name}) => name))];
    startPage(programs.join(', ') || 'no process', processFilter(redraw));
    redraw();
}

startReport();
