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
    narrow: 360,
    keySteps: 100,
    snap: 6
};

/* The top of an axis: a round number, in base 2 or 10, whose half is round too. */
function roundUp(value, base) {
    const unit = base ** Math.floor(Math.log(value) / Math.log(base));
    const steps = base === 2 ? [1, 1.5, 2] : [1, 2, 4, 6, 8, 10];
    return unit * steps.find(step => unit * step >= value);
}

/* A series is { process, points }, and a point is { us, blocks, bytes } from the start of the
 * run. Each holds until the next. The peak may fall between two, so it is kept apart. */
function seriesOf({graph, sites, processes}) {
    const largest =
        [...processes].sort((a, b) => b.peak_bytes - a.peak_bytes).slice(0, MOST_SERIES);
    return largest.map(process => {
        const points = [[0, 0, 0], ...process.timeline].map(
            ([us, blocks, bytes]) => ({us: process.offset_us + us, blocks, bytes}));
        const own = sites.filter(site => graph.sites.process[site] === process.row);
        const blocks = sum(graph.sites.at_peak_blocks, own);
        return {process, points, peak: {us: peakTime(process), blocks, bytes: process.peak_bytes}};
    });
}

function peakTime(process) {
    return process.offset_us + process.peak_us;
}

function corners(points) {
    return points.flatMap((at, index) => index ? [{...points[index - 1], us: at.us}, at] : [at]);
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
            const near = ({us}) => Math.abs(this.x(us) - x) <= PLOT.snap;
            this.pointAtPeakOr(this.startUs + (x - PLOT.left) / this.span * this.lengthUs, near);
        });
        this.content.addEventListener('keydown', event => {
            const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
            const next = this.cursorUs + direction * this.lengthUs / PLOT.keySteps;
            const passed = ({us}) =>
                (us - this.cursorUs) * direction > 0 && (next - us) * direction >= 0;
            if (direction)
                this.pointAtPeakOr(next, passed);
        });
        window.addEventListener('resize', () => this.draw());
    }

    show(view) {
        this.series = seriesOf(view);
        this.hidden = view.processes.length - this.series.length;
        const times = this.series.flatMap(({points, peak}) => [...points, peak].map(at => at.us));
        this.startUs = Math.min(...times);
        this.endUs = Math.max(this.startUs + 1, ...times);
        this.lengthUs = this.endUs - this.startUs;
        this.cursorUs = this.endUs;
        this.draw();
    }

    x(us) {
        return PLOT.left + this.span * (us - this.startUs) / this.lengthUs;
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
            this.series.flatMap(({points, peak}) => [...points, peak].map(at => at[key]));
        const most = roundUp(Math.max(2, ...values), base);
        const y = value => PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) * (1 - value / most);
        const levels = [0, most / 2, most].map(value => this.level(y(value), write(value)));
        const lines = this.series.map(
            ({points, peak}, index) => shape(`g.series-${index}`, null, shape('polyline', {
                points: corners(points).map(at => `${this.x(at.us)},${y(at[key])}`).join(' ')
            }),
                key === 'bytes' &&
                    shape('circle', {cx: this.x(peak.us), cy: y(peak[key]), r: 3.5})));
        const cursor = shape('line.cursor', {y1: y(0), y2: y(most)});
        return shape('svg.chart', {height: PLOT.height}, levels, this.timeLabels(), lines, cursor);
    }

    level(y, label) {
        return [
            shape('line.grid', {x1: PLOT.left, x2: this.x(this.endUs), y1: y, y2: y}),
            shape('text', {'x': PLOT.left - 6, 'y': y + 4, 'text-anchor': 'end'}, label),
        ];
    }

    /* A late, short process would have one label five times, so the rest count from the first. */
    timeLabels() {
        const ticks = this.span < PLOT.narrow ? PLOT.ticks / 2 : PLOT.ticks;
        return Array.from({length: ticks + 1}, (_, tick) => {
            const us = this.lengthUs * tick / ticks;
            const anchor = tick === 0 ? 'start' : tick === ticks ? 'end' : 'middle';
            const x = this.x(this.startUs + us);
            const label = tick && this.startUs ? `+${format.duration(us)}` :
                                                 format.duration(this.startUs + us);
            return shape('text', {x, 'y': PLOT.height - 6, 'text-anchor': anchor}, label);
        });
    }

    /* A peak may last for far less than a pixel, so the cursor stops on one that it comes near. */
    pointAtPeakOr(us, isNear) {
        const peak = this.series.map(series => series.peak).find(isNear);
        this.point(peak ? peak.us : us);
    }

    point(us) {
        this.cursorUs = Math.min(Math.max(us, this.startUs), this.endUs);
        for (const cursor of this.charts.querySelectorAll('.cursor'))
            cursor.setAttribute('transform', `translate(${this.x(this.cursorUs)})`);
        const readings = this.series.map(({process, points, peak}, index) => {
            const held = points.filter(point => point.us <= this.cursorUs).pop() || points[0];
            const at = peak.bytes && peak.us === this.cursorUs ? peak : held;
            const alive = `${format.bytes(at.bytes)}, ${format.counted(at.blocks, 'block')}`;
            const hasEnded = this.cursorUs > points[points.length - 1].us;
            const when = at === peak ? ' at its peak' : hasEnded ? ' at its end' : '';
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
    const when = format.duration(peakTime(process));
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
