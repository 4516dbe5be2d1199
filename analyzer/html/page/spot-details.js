/* What a hot spot opens into: its blocks with their captures, its sizes, and its stacks. */
/* global NONE, disclosure, element, format, groupRows, paged, plainTable, sourceLine, stackList */
/* global callerTrail, numberColumn, sum */
/* exported busiestGroups, spotDetails, withBar */
'use strict';

const DETAILS_PAGE = 5;
const OBJECT_KINDS = ['block', 'captured block', '__block variable'];

function withBar(text, part, whole) {
    const style = `width: ${whole ? 100 * part / whole : 0}%`;
    return [text, part > 0 && element('div.bar', {style})];
}

/* The groups of sites, as { key, sites, count }, with the most events first. */
function busiestGroups({sites}, rows, keyOf) {
    const eventsOf = group => sum(sites.copies, group) || sum(sites.cell_moves, group) ||
        sum(sites.retains, group) || sum(sites.global_copies, group);
    return [...groupRows(rows, keyOf)]
        .map(([key, group]) => ({key, sites: group, count: eventsOf(group)}))
        .sort((a, b) => b.count - a.count);
}

function captureName({name, bulk_name: bulk, bulk_type: type, bulk_size: size}) {
    const remark = bulk && `${format.bytes(size)} of it is ${bulk} (${type})`;
    return [element('code', null, name), bulk && element('div.remark', null, remark)];
}

function captureTable(literal) {
    if (!literal.captures)
        return element('p.remark', null, 'Its captures are named only in debug information (-g).');
    if (!literal.captures.length)
        return element('p.remark', null, 'It captures nothing.');
    const columns = [
        {title: 'Capture', cell: captureName},
        {title: 'Type', cell: ({type}) => element('code', null, type)},
        numberColumn('Size', ({size}) => withBar(format.bytes(size), size, literal.size)),
    ];
    return plainTable(columns, literal.captures);
}

function literalDetails(literal) {
    return element('div', null,
        element('p', null, element('strong', null, literal.name), ' ',
            element('code', null, literal.signature), ' ',
            element('span.remark', null, format.bytes(literal.size))),
        captureTable(literal));
}

function sizeTable(graph, rows) {
    const {bytes, size, copies, nested} = graph.sites;
    const kindOf = site => copies[site] ? nested[site] : OBJECT_KINDS.length - 1;
    const groups = busiestGroups(graph, rows.filter(site => bytes[site]),
        site => size[site] * OBJECT_KINDS.length + kindOf(site));
    const describe = ({sites: [site]}) =>
        `${OBJECT_KINDS[kindOf(site)]} of ` + format.counted(size[site], 'byte');
    const total = groups.reduce((all, {count}) => all + count, 0);
    const columns = [
        {title: 'Object', cell: describe},
        numberColumn('Count', ({count}) => withBar(format.number(count), count, total)),
        numberColumn('Bytes', ({sites}) => format.bytes(sum(bytes, sites))),
    ];
    return groups.length > 0 && [element('h4', null, 'Sizes'), plainTable(columns, groups)];
}

function stackSection(graph, rows) {
    const {stack, nested} = graph.sites;
    const known = rows.filter(site => stack[site] !== NONE);
    const direct = known.filter(site => !nested[site]);
    const groups = busiestGroups(graph, direct.length ? direct : known, site => stack[site]);
    const list = element('div');
    const more = paged(list, groups, DETAILS_PAGE, group => {
        const places = graph.stack(group.key);
        const summary = `${format.counted(group.count, 'time')} ${callerTrail(places)}`;
        return disclosure(summary, () => stackList(places), group === groups[0]);
    });
    return [element('h4', null, format.counted(groups.length, 'stack')), list, more];
}

function spotDetails(graph, literals, {sites, place}) {
    const used = busiestGroups(graph, sites, site => graph.sites.literal[site])
                     .filter(({key}) => key !== NONE);
    const blocks = element('div');
    const more = paged(blocks, used, DETAILS_PAGE, ({key}) => literalDetails(literals[key]));
    return [
        sourceLine(place),
        element('div.columns', null,
            element('div', null, element('h4', null, 'Blocks'), blocks, more),
            element('div', null, sizeTable(graph, sites), stackSection(graph, sites)))
    ];
}
