/* A finding as a card: its source lines, stacks, cycle and reference ledger. */
/* global cycleDiagram, disclosure, element, format, paged, placeLabel, plainTable, sourceLine */
/* global numberColumn, stackList */
/* exported findingCard, findingCards */
'use strict';

const FINDINGS_PAGE = 10;
const TRACES_PAGE = 4;

function traceLines({label, count, location, stack, queued_from: hops}) {
    const times = count > 1 && element('span.remark', null, ` (${format.counted(count, 'time')})`);
    return element('div', null,
        disclosure([`${label} at `, placeLabel(location), times], () => stackList(stack, hops)),
        sourceLine(location));
}

function misusedBlock({literal, use}) {
    return use && literal && [
        element('p', null, 'The ', element('code', null, literal.name)),
        sourceLine(literal.location)
    ];
}

function ledgerTable({ledger = [], unlisted_events: unlisted}) {
    if (!ledger.length)
        return null;
    const mark = ({unbalanced, doubtful}) =>
        unbalanced && element('span.badge', null, doubtful ? 'may be unbalanced' : 'unbalanced');
    const columns = [
        numberColumn('Change', line => format.signed(line.change, format.number)),
        {title: 'By', cell: line => element('span.unbroken', null, line.label)},
        {title: 'Where', cell: line => [placeLabel(line.location), ' ', mark(line)]},
    ];
    return [
        element('h4', null, 'Reference ledger'),
        plainTable(columns, ledger, line => line.unbalanced ? 'unbalanced' : ''),
        unlisted > 0 &&
            element('p.remark', null, `And ${format.counted(unlisted, 'unlisted event')}.`),
    ];
}

function memberTable({members = [], bytes}) {
    const roles = {direct: 'root', cycle: 'in the cycle', indirect: 'kept alive by a root'};
    const columns = [
        {title: 'Object', cell: ({name}) => element('code', null, name)},
        {title: 'Role', cell: ({role}) => roles[role]},
        numberColumn('Count', member => format.number(member.count)),
        numberColumn('Bytes', member => format.bytes(member.bytes)),
    ];
    return members.length > 0 &&
        disclosure(`What makes up the ${format.bytes(bytes)}`, () => plainTable(columns, members));
}

function pathList({paths = []}) {
    const line = ({path, count, retained_bytes: bytes}) => element('li', null,
        path.split(' -> ').map(
            (step, index) => [index > 0 && ' → ', element('code.step', null, step)]),
        element('span.remark', null, ` ${format.counted(count, 'block')}, ${format.bytes(bytes)}`));
    const list = element('ul.paths');
    return paths.length > 0 &&
        [element('h4', null, 'Held by'), list, paged(list, paths, TRACES_PAGE, line)];
}

function findingCard(finding) {
    const {kind, severity, title, explanation, fix, cycle = []} = finding;
    const traces = element('div');
    const moreTraces = paged(traces, finding.traces, TRACES_PAGE, traceLines);
    return element(`article.card.${severity}`, null,
        element('h3', null, element('span.badge', null, kind), title),
        element('p', null, explanation), misusedBlock(finding), traces, moreTraces,
        cycle.length > 0 && [element('h4', null, 'The cycle'), cycleDiagram(cycle)],
        pathList(finding), ledgerTable(finding), memberTable(finding),
        element('p', null, element('strong.toned.good', null, 'Fix: '), fix));
}

function findingCards(items, buildCard) {
    const cards = element('div.cards');
    return [cards, paged(cards, items, FINDINGS_PAGE, buildCard)];
}
