/* The table of hot spots. The analyzer grouped the sites; this adds up those that are in view. */
/* global NONE, SortedTable, choice, element, format, groupRows, placeLabel, searchBox */
/* global busiestGroups, callerTrail, spotDetails, sum, withBar */
/* exported HotSpots */
'use strict';

const GROUPINGS = [
    ['site', 'By call site'],
    ['stack', 'By stack'],
    ['literal', 'By block'],
];
const UNKNOWN = '–';

class HotSpots {
    constructor(graph, {literals, grouping, ranking, processes}) {
        this.graph = graph;
        this.literals = literals;
        this.grouping = grouping;
        this.query = '';
        this.count = element('span.remark', {'id': 'spot-count', 'aria-live': 'polite'});
        const columns = this.buildColumns().filter(
            ({name}) => name !== 'leaked_bytes' || processes.some(({verdict}) => verdict));
        this.table = new SortedTable(columns, columns.find(({name}) => name === ranking),
            spot => spotDetails(graph, literals, {sites: spot.sites, place: this.placeOf(spot)}));
        const groupings = choice('spot-grouping', 'Grouping', GROUPINGS, grouping, chosen => {
            this.grouping = chosen;
            this.show(this.sites);
        });
        const filter = searchBox('spot-filter', 'Filter by function or file', query => {
            this.query = query;
            this.filter();
        });
        const controls =
            element('div.controls', null, groupings, element('span.spacer'), this.count, filter);
        this.content = [controls, this.table.content];
    }

    get rows() {
        return this.graph.spots[this.grouping];
    }

    total(spot, column) {
        return sum(this.graph.sites[column], spot.sites);
    }

    /* The block that heads a spot. The analyzer chose among all processes. */
    literalOf(spot) {
        if (this.grouping === 'literal' || this.isWhole(spot))
            return this.rows.literal[spot.row];
        const {literal, nested} = this.graph.sites;
        const direct = spot.sites.filter(site => !nested[site]);
        return busiestGroups(
            this.graph, direct.length ? direct : spot.sites, site => literal[site])[0]
            .key;
    }

    isWhole(spot) {
        return spot.sites.length === this.wholeSizes.get(spot.row);
    }

    placeOf(spot) {
        const literal = this.literals[this.rows.literal[spot.row]];
        if (this.grouping === 'literal' && literal)
            return literal.location;
        return this.graph.place(this.rows.place[spot.row]);
    }

    describe(spot) {
        const literal = this.literals[this.literalOf(spot)] || {name: '__block variable'};
        if (this.grouping === 'literal')
            return [
                element('code', null, literal.name), element('div.remark', null, literal.signature)
            ];
        const kinds = new Set(spot.sites.map(site => this.graph.sites.literal[site]));
        kinds.delete(NONE);
        const remark = this.grouping === 'stack' ?
            callerTrail(this.graph.stack(this.rows.stack[spot.row])) :
            literal.name + (kinds.size > 1 ? `, and ${kinds.size - 1} more` : '');
        return [placeLabel(this.placeOf(spot)), element('div.remark', null, remark)];
    }

    /* A spot's own peak is for all processes. For one of several, only a bound is known. */
    peakOf(spot) {
        if (this.isWhole(spot))
            return {
                blocks: this.rows.peak_blocks[spot.row],
                isBound: this.rows.peak_is_bound[spot.row]
            };
        const blocks =
            Math.max(this.total(spot, 'at_peak_blocks'), this.total(spot, 'live_blocks'));
        return {blocks, isBound: true};
    }

    totalColumn(name, title, write, hint, withShare) {
        const key = spot => this.total(spot, name);
        const cell = spot =>
            withShare ? withBar(write(key(spot)), key(spot), this.wholes[name]) : write(key(spot));
        return {name, title, hint, numeric: true, key, cell};
    }

    ratioColumn(part, whole, title, write, hint) {
        const key = spot =>
            this.total(spot, whole) ? this.total(spot, part) / this.total(spot, whole) : -1;
        const cell = spot => key(spot) < 0 ? UNKNOWN : write(key(spot));
        return {title, hint, numeric: true, key, cell};
    }

    /* Percentiles are for all processes, so a view of one shows only its total. */
    timeColumn(name, title, hint) {
        const percentile = (spot, which) => this.rows[`${name}_${which}_ns`][spot.row] / 1000;
        const key = spot =>
            this.isWhole(spot) ? this.rows[`${name}_us`][spot.row] : this.total(spot, `${name}_us`);
        const cell = spot => percentile(spot, 'p50') < 0 ? UNKNOWN : [
            format.elapsed(key(spot)),
            this.isWhole(spot) &&
                [
                    element(
                        'div.remark', null, `median ${format.elapsed(percentile(spot, 'p50'))}`),
                    element('div.remark', null, `99% ${format.elapsed(percentile(spot, 'p99'))}`),
                ],
        ];
        return {
            name,
            title,
            hint: `${hint}; sampled where blocks are many`,
            numeric: true,
            key,
            cell
        };
    }

    buildColumns() {
        const where = {
            title: 'Where',
            key: spot => (this.placeOf(spot) || {}).function || '',
            cell: spot => this.describe(spot),
        };
        const peak = {
            title: 'Peak',
            hint: 'The most blocks alive at once',
            numeric: true,
            key: spot => this.peakOf(spot).blocks,
            cell: spot => (this.peakOf(spot).isBound ? '≥ ' : '') + format.number(peak.key(spot)),
        };
        const calls = {
            name: 'calls',
            title: 'Calls',
            hint: 'Invocations; by block, those of stack and global blocks too',
            numeric: true,
            key: spot => this.total(spot, 'invocations') + this.total(spot, 'stack_invocations'),
            cell: spot => calls.key(spot) || this.total(spot, 'guarded_copies') ?
                format.number(calls.key(spot)) :
                UNKNOWN,
        };
        const {number, bytes} = format;
        return [
            where,
            this.totalColumn('copies', 'Copies', number, 'From the stack to the heap', true),
            this.totalColumn('bytes', 'Bytes', bytes, 'Of the copies and __block variables', true),
            peak,
            this.totalColumn('retains', 'Retains', number, 'Extra references to heap blocks'),
            calls,
            this.ratioColumn('invocations', 'guarded_copies', 'Calls/copy',
                ratio => ratio.toFixed(2), 'Invocations of each copy, where they were counted'),
            this.totalColumn(
                'freed_elsewhere', 'Cross-thread', number, 'Released on another thread'),
            this.totalColumn('live_blocks', 'Live', number, 'Blocks alive at the end'),
            this.totalColumn('leaked_bytes', 'Leaked', bytes, 'Lost at exit'),
            this.timeColumn('wait', 'Wait', 'From each copy to its first call'),
            this.timeColumn('run', 'Run', 'Inside the calls'),
        ];
    }

    show(sites) {
        const spotOf = this.graph.sites[`by_${this.grouping}`];
        const groups = groupRows(sites, site => spotOf[site]);
        groups.delete(NONE);
        this.sites = sites;
        this.spots = [...groups].map(([row, group]) => ({row, sites: group}));
        this.spots.sort((a, b) => a.row - b.row);
        this.wholeSizes = new Map();
        for (const row of spotOf)
            this.wholeSizes.set(row, (this.wholeSizes.get(row) || 0) + 1);
        this.wholes = {copies: this.total(this, 'copies'), bytes: this.total(this, 'bytes')};
        this.filter();
    }

    filter() {
        const {stack, literal} = this.graph.sites;
        const inStack = this.query && this.graph.stacksWith(this.query);
        const inLiteral = this.literals.map(({name}) => name.toLowerCase().includes(this.query));
        const matches = site => inStack[stack[site]] || inLiteral[literal[site]];
        const spots = this.query ? this.spots.filter(({sites}) => sites.some(matches)) : this.spots;
        this.count.textContent = (this.query ? `${format.number(spots.length)} of ` : '') +
            format.counted(this.spots.length, 'hot spot');
        this.table.show(spots);
    }
}
