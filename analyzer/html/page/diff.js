/* Lays out the difference between two runs. A box of its flame graph is as wide as both runs
 * together, so that what is gone shows as well as what is new. */
/* global FlameGraph, Graph, MEASURES, NONE, SortedTable, addSection, element, findingCard */
/* global findingCards, format, noteList, pageData, searchBox, sourceLine, startPage, tile */
/* global plainTable */
'use strict';

const FLAME_KEY = 'Red grew and blue shrank, the deeper the more. ' +
    'Widths are the two runs added together.';

const graphs = [pageData.old, pageData.new].map(run => new Graph(run.graph));

function toneOf(change) {
    return change > 0 ? 'bad' : change < 0 ? 'good' : 'note';
}

function describeChange(before, after, write) {
    if (before === after)
        return 'no change';
    const share =
        before ? ` (${after > before ? '+' : ''}${format.percent(after - before, before)})` : '';
    return format.signed(after - before, write) + share;
}

function isComparable(measure) {
    return pageData.old.totals[measure] !== null && pageData.new.totals[measure] !== null;
}

function totalTile([measure, {label, write}]) {
    const [before, after] = [pageData.old.totals[measure], pageData.new.totals[measure]];
    if (!isComparable(measure))
        return tile(label, 'unknown',
            measure === 'leaked' ? 'a run has no leak verdict' : 'a run was not timed');
    const change = before === after ? 'no change' : format.signed(after - before, write);
    const share = before && before !== after ?
        `, by ${format.percent(Math.abs(after - before), before)}` :
        '';
    return tile(
        label, change, `${write(before)} → ${write(after)}${share}`, toneOf(after - before));
}

function verdictLines({regressions, doubt}) {
    const line = (tone, text) => element(`p.toned.${tone}`, null, element('strong', null, text));
    if (doubt)
        return line('warning', `No verdict: ${doubt}.`);
    if (!regressions.length)
        return line('good', 'No regression.');
    return regressions.map(regression => line('bad', `Regression: ${regression}.`));
}

/* A node's amount in the old run and in the new. */
function splitByRun(node) {
    if (!node.byRun) {
        const {paths, weights} = node.tree;
        node.byRun = [0, 0];
        for (const sample of node.samples)
            node.byRun[paths.origins[sample].run] += weights[sample];
    }
    return node.byRun;
}

function paintChange(node) {
    const [before, after] = splitByRun(node);
    const strength = Math.sqrt(Math.abs(after - before) / Math.max(before, after, 1));
    return {hue: after > before ? 2 : 212, saturation: after === before ? 8 : 78, strength};
}

function buildFlameGraph() {
    return new FlameGraph({
        runs: graphs.map(graph => ({graph})),
        measure: 'copies',
        wanted: () => true,
        paint: paintChange,
        describe(node, measure) {
            const [before, after] = splitByRun(node);
            const {write} = MEASURES[measure];
            return `${write(before)} → ${write(after)}: ${describeChange(before, after, write)}`;
        },
    });
}

function changeColumn([measure, {label, write}]) {
    const key = spot => spot.new[measure] - spot.old[measure];
    const cell = spot => [element(`span.toned.${toneOf(key(spot))}`, null,
                              describeChange(spot.old[measure], spot.new[measure], write)),
        element('div.remark', null, `${write(spot.old[measure])} → ${write(spot.new[measure])}`),
    ];
    return {title: label, numeric: true, key, cell};
}

/* The text may be anywhere on a stack, in either run. */
function spotsWith(text) {
    const found = graphs.map(graph => {
        const {stack, [`by_${pageData.grouping}`]: spotOf} = graph.sites;
        const inStack = graph.stacksWith(text);
        return new Set(spotOf.filter((row, site) => row !== NONE && inStack[stack[site]]));
    });
    return pageData.hot_spots.filter(({label, rows}) => label.toLowerCase().includes(text) ||
            rows.some((row, run) => found[run].has(row)));
}

function spotTable() {
    const where = {
        title: 'Where',
        key: spot => spot.label,
        cell: spot => [element(`span.badge.${spot.change}`, null, spot.change),
            element('code', null, spot.label), sourceLine(spot.location)],
    };
    const measures = Object.entries(MEASURES).filter(([measure]) => isComparable(measure));
    const table = new SortedTable([where, ...measures.map(changeColumn)], null);
    const filter = query => table.show(query ? spotsWith(query) : pageData.hot_spots);
    filter('');
    const omitted = pageData.hot_spots.length < pageData.changed_hot_spots ?
        `; the largest ${format.number(pageData.hot_spots.length)} changes are listed` :
        '';
    const counts = `${format.number(pageData.changed_hot_spots)} changed, ` +
        `${format.number(pageData.unchanged_hot_spots)} unchanged` + omitted;
    const controls = element('div.controls', null, element('span.remark', null, counts),
        element('span.spacer'), searchBox('spot-filter', 'Filter by function or file', filter));
    return [controls, table.content];
}

function pathTable() {
    const amount = ({count, retained_bytes: bytes}) =>
        `${format.bytes(bytes)}, ${format.counted(count, 'block')}`;
    const columns = [
        {title: 'Path', cell: ({path}) => element('code', null, path)},
        {title: 'Old', cell: change => amount(change.old)},
        {title: 'New', cell: change => amount(change.new)},
    ];
    return element('div.panel.scrolls', null, plainTable(columns, pageData.paths));
}

function changedFindingCard({change, old_count: before, finding}) {
    const card = findingCard(finding);
    const moved = change === 'grew' || change === 'shrank';
    card.classList.replace(finding.severity, change);
    card.firstChild.prepend(
        element('span.badge', null, moved ? `${change} from ${format.number(before)}` : change));
    return card;
}

function startDiff() {
    const flame = buildFlameGraph();
    startPage(`${pageData.old.name} → ${pageData.new.name}`);
    addSection('summary', 'Summary', pageData.verdict && verdictLines(pageData.verdict),
        element('div.tiles', null, Object.entries(MEASURES).map(totalTile)),
        noteList(pageData.old.notes, 'Old run: '), noteList(pageData.new.notes, 'New run: '));
    addSection('flame-graph', 'Flame graph', flame.content, element('p.remark', null, FLAME_KEY));
    addSection('hot-spots', 'Hot spots', spotTable());
    if (pageData.findings.length)
        addSection('findings', 'Findings', findingCards(pageData.findings, changedFindingCard));
    if (pageData.paths.length)
        addSection('paths', 'What holds the reachable blocks', pathTable());
    flame.rebuild();
}

startDiff();
