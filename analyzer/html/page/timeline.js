/* Live bytes and blocks over time, and what was alive at the peak. */
/* global NONE, element, fill, format, groupRows, placeLabel, plainTable, processName, shape, sum */
/* global numberColumn, withBar */
/* exported Timeline, aliveAtPeak */
'use strict';

const MOST_SERIES = 5;
const PLOT = {
    left: 64,
    right: 12,
    top: 8,
    bottom: 22,
    height: 140,
    ticks: 4,
    keySteps: 100
};

/* The top of an axis: a round number, in base 2 or 10, whose half is round too. */
function roundUp(value, base) {
    const unit = base ** Math.floor(Math.log(value) / Math.log(base));
    const steps = base === 2 ? [1, 1.5, 2] : [1, 2, 4, 6, 8, 10];
    return unit * steps.find(step => unit * step >= value);
}

/* A series is { process, points }, and a point is { us, blocks, bytes } from the earliest start.
 * The peak may fall between two samples, so it is marked apart from them. */
function seriesOf(processes) {
    const start =
        processes.reduce((first, process) => Math.min(first, process.started_us), Infinity);
    const largest =
        [...processes].sort((a, b) => b.peak_bytes - a.peak_bytes).slice(0, MOST_SERIES);
    return largest.map(process => {
        const offset = process.started_us - start;
        const points = [[0, 0, 0], ...process.timeline].map(
            ([us, blocks, bytes]) => ({us: us + offset, blocks, bytes}));
        return {process, points, peak: {us: offset + process.peak_us, bytes: process.peak_bytes}};
    });
}

class Timeline {
    constructor() {
        this.legend = element('div.legend', {'id': 'timeline-legend', 'aria-live': 'polite'});
        this.charts = element('div');
        const label = 'Live bytes and blocks over time. The arrow keys move the cursor.';
        this.content = element('div.panel.timeline',
            {'tabindex': 0, 'role': 'application', 'aria-label': label}, this.legend, this.charts);
        this.charts.addEventListener('mousemove', event => {
            const x = event.clientX - this.charts.getBoundingClientRect().left;
            this.point((x - PLOT.left) / this.span * this.endUs);
        });
        this.content.addEventListener('keydown', event => {
            const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
            if (direction)
                this.point(this.cursorUs + direction * this.endUs / PLOT.keySteps);
        });
        window.addEventListener('resize', () => this.draw());
    }

    show(processes) {
        this.series = seriesOf(processes);
        this.hidden = processes.length - this.series.length;
        const times = this.series.flatMap(({points, peak}) => [...points, peak].map(at => at.us));
        this.endUs = Math.max(1, ...times);
        this.cursorUs = this.endUs;
        this.draw();
    }

    x(us) {
        return PLOT.left + this.span * us / this.endUs;
    }

    draw() {
        this.span = this.charts.clientWidth - PLOT.left - PLOT.right;
        fill(this.charts, element('h4', null, 'Live bytes (a dot marks the peak)'),
            this.chart('bytes', format.bytes, 2), element('h4', null, 'Live blocks'),
            this.chart('blocks', format.number, 10));
        this.point(this.cursorUs);
    }

    chart(key, write, base) {
        const values =
            this.series.flatMap(({points, peak}) => [...points, peak].map(at => at[key] || 0));
        const most = roundUp(Math.max(2, ...values), base);
        const y = value => PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) * (1 - value / most);
        const levels = [0, most / 2, most].map(value => this.level(y(value), write(value)));
        const lines = this.series.map(
            ({points, peak}, index) => shape(`g.series-${index}`, null,
                shape('polyline',
                    {points: points.map(at => `${this.x(at.us)},${y(at[key])}`).join(' ')}),
                key in peak && shape('circle', {cx: this.x(peak.us), cy: y(peak[key]), r: 3.5})));
        const cursor = shape('line.cursor', {y1: y(0), y2: y(most)});
        return shape('svg.chart', {height: PLOT.height}, levels, this.timeLabels(), lines, cursor);
    }

    level(y, label) {
        return [
            shape('line.grid', {x1: PLOT.left, x2: this.x(this.endUs), y1: y, y2: y}),
            shape('text', {'x': PLOT.left - 6, 'y': y + 4, 'text-anchor': 'end'}, label),
        ];
    }

    timeLabels() {
        return Array.from({length: PLOT.ticks + 1}, (_, tick) => {
            const us = this.endUs * tick / PLOT.ticks;
            const anchor = tick === 0 ? 'start' : tick === PLOT.ticks ? 'end' : 'middle';
            const position = {'x': this.x(us), 'y': PLOT.height - 6, 'text-anchor': anchor};
            return shape('text', position, format.duration(us));
        });
    }

    point(us) {
        this.cursorUs = Math.min(Math.max(us, 0), this.endUs);
        for (const cursor of this.charts.querySelectorAll('.cursor'))
            cursor.setAttribute('transform', `translate(${this.x(this.cursorUs)})`);
        const readings = this.series.map(({process, points}, index) => {
            const at = points.filter(point => point.us <= this.cursorUs).pop() || points[0];
            const alive = `${format.bytes(at.bytes)}, ${format.counted(at.blocks, 'block')}`;
            const when = this.cursorUs > points[points.length - 1].us ? ' at its end' : '';
            return element(
                `span.series-${index}`, null, `● ${processName(process)}: ${alive}${when}`);
        });
        const rest = `and ${format.number(this.hidden)} smaller; choose one to see it`;
        fill(this.legend, element('strong', null, `At ${format.duration(this.cursorUs)}`), readings,
            this.hidden > 0 && element('span.remark', null, rest));
    }
}

/* Processes peak at different times, so this is for the one with the largest peak. */
function aliveAtPeak({graph, sites, processes}) {
    const process = processes.reduce((a, b) => b.peak_bytes > a.peak_bytes ? b : a, processes[0]);
    const {at_peak_bytes: bytes, at_peak_blocks: blocks, by_site: spotOf} = graph.sites;
    const alive = sites.filter(
        site => graph.sites.process[site] === process.row && bytes[site] && spotOf[site] !== NONE);
    const spots =
        [...groupRows(alive, site => spotOf[site])]
            .map(([row, group]) => ({row, bytes: sum(bytes, group), blocks: sum(blocks, group)}))
            .sort((a, b) => b.bytes - a.bytes);
    if (!spots.length)
        return null;
    const whole = sum(bytes, alive);
    const when = format.duration(process.peak_us);
    const columns = [
        {
            title: `Alive at the peak of ${processName(process)}, at ${when}`,
            cell: ({row}) => placeLabel(graph.place(graph.spots.site.place[row])),
        },
        numberColumn('Blocks', spot => format.number(spot.blocks)),
        numberColumn('Bytes', spot => withBar(format.bytes(spot.bytes), spot.bytes, whole)),
    ];
    return element('div.panel.scrolls', {id: 'at-peak'}, plainTable(columns, spots));
}
