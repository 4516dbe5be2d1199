/* Lays out the report, and redraws it when the process filter changes. */
/* global FlameGraph, Graph, HotSpots, MEASURES, NONE, Timeline, addSection, adviceCards */
/* global aliveAtPeak, disclosure, element, fill, findingCard, findingCards, format, noteList */
/* global pageData, processName, processTable, rowsWhere, startPage, summaryTiles */
/* global changeAddress, readAddress */
'use strict';

const MOST_NAMED_PROCESSES = 3;

const graph = new Graph(pageData.graph);
const allProcesses = pageData.processes.map(
    (process, row) => ({...process, row, offset_us: process.started_us - pageData.started_us}));
let chosenProcess = null;

function isInView(process) {
    return chosenProcess === NONE || process === chosenProcess;
}

/* The analyzer words the findings and notes for the whole run, and for each process alone. */
function verdictInView() {
    return pageData.by_process[chosenProcess] || pageData.whole;
}

function processNames(rows) {
    const names = rows.slice(0, MOST_NAMED_PROCESSES).map(row => processName(allProcesses[row]));
    const rest = rows.length - names.length;
    return names.join(', ') + (rest ? ` and ${format.number(rest)} more` : '');
}

function cardWithProcesses({card, process_rows: rows}) {
    const node = findingCard(pageData.cards[card]);
    if (allProcesses.length > 1)
        node.firstChild.after(element('p.remark.process', null, `In ${processNames(rows)}`));
    return node;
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
    const rest = unlisted ? `, and ${format.number(unlisted)} more that --top 0 would list` : '';
    return listed.length > 0 &&
        disclosure(
            `${title} (${listed.length}${rest})`, () => findingCards(listed, cardWithProcesses));
}

function findingsContent({findings, hints, reachable}) {
    return [
        findings.length ? findingCards(findings, cardWithProcesses) :
                          element('p', null, 'No findings.'),
        lesserFindings('Hints that debug information would settle', hints),
        lesserFindings('Still reachable, so not leaked', reachable),
    ];
}

function processFilter() {
    const options =
        allProcesses.map(process => element('option', {value: process.row}, processName(process)));
    const onchange = event => changeAddress({process: event.target.value});
    return element('select', {'id': 'process', 'aria-label': 'Process', onchange},
        element('option', {value: ''}, `All ${allProcesses.length} processes`), options);
}

function processInAddress() {
    const wanted = readAddress().process;
    return pageData.by_process.findIndex((verdict, row) => String(row) === wanted);
}

/* Tiles that are all zero would look like a clean run. */
function startEmptyReport() {
    startPage('no process');
    addSection('summary', 'Nothing was profiled', noteList(pageData.whole.notes));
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
    const filter = processFilter();

    const followAddress = () => {
        if (chosenProcess === processInAddress())
            return;
        chosenProcess = processInAddress();
        filter.selectedIndex = chosenProcess + 1;
        const verdict = verdictInView();
        const view = {
            graph,
            sites: rowsWhere(graph.sites.rows, site => isInView(graph.sites.process[site])),
            processes: allProcesses.filter(({row}) => isInView(row)),
            findings: verdict.findings.map(({card}) => pageData.cards[card]),
        };
        fill(summary, summaryTiles(view), noteList(verdict.notes));
        fill(findings, findingsContent(verdict));
        flame.rebuild();
        spots.show(view.sites);
        timeline.show(view);
        fill(peak, aliveAtPeak(view));
        fill(processes, processTable(view.processes));
    };
    const programs = [...new Set(allProcesses.map(({name}) => name))];
    startPage(programs.join(', '), allProcesses.length > 1 && filter);
    window.addEventListener('hashchange', followAddress);
    followAddress();
}

if (allProcesses.length)
    startReport();
else
    startEmptyReport();
