/* The flame graph's controls, search, keys and zoom. */
/* global CallNode, FlameCanvas, MATCH_COLOUR, MEASURES, Paths, checkbox, choice, element */
/* global fill, format, changeAddress, readAddress, rowsWhere, searchBox, sum */
/* exported FlameGraph */
'use strict';

const FLAME_HELP = 'Click a box to zoom in; Back undoes it. ' +
    'With the keyboard: arrows move, Enter zooms, Escape shows all.';

class FlameGraph {
    /* `subject` has `runs` as for Paths, the first `measure`, wanted(run, site), paint(node) and
     * describe(node, measure). */
    constructor(subject) {
        this.subject = subject;
        this.query = '';
        this.marked = [];
        this.pathsBySystem = new Map();
        this.canvas =
            new FlameCanvas(node => this.marked[node.id] ? MATCH_COLOUR : subject.paint(node),
                node => this.query && node.leadsTo(this.marked));
        this.status = element('p.status', {'id': 'flame-status', 'aria-live': 'polite'});
        this.matches = element('span.remark', {'id': 'flame-matches', 'aria-live': 'polite'});
        this.content = [this.buildControls(), this.status, this.canvas.window];
        this.listen();
    }

    buildControls() {
        this.inverted = checkbox('flame-inverted', 'Inverted', () => this.go([]));
        this.system = checkbox('flame-system', 'System frames', () => this.go([]));
        this.reset = element('button', {type: 'button', onclick: () => this.go([])}, 'Show all');
        const options = Object.entries(MEASURES).map(([name, {label}]) => [name, label]);
        this.measures =
            choice('flame-measure', 'Width', options, null, measure => changeAddress({measure}));
        const search = searchBox('flame-search', 'Search functions', query => {
            this.query = query;
            this.mark();
            this.canvas.show(this.canvas.zoomed);
        });
        return element('div.controls', null, this.measures, this.inverted.label, this.system.label,
            this.reset, element('span.spacer'), this.matches, search);
    }

    listen() {
        const {canvas} = this;
        canvas.window.setAttribute('aria-label', `Flame graph. ${FLAME_HELP}`);
        canvas.canvas.addEventListener('mousemove', event => this.select(canvas.nodeUnder(event)));
        canvas.canvas.addEventListener('mouseleave', () => this.select(null));
        canvas.canvas.addEventListener('click', event => {
            const node = canvas.nodeUnder(event);
            if (node)
                this.go(node.route);
        });
        canvas.window.addEventListener('keydown', event => this.takeKey(event));
        window.addEventListener('hashchange', () => this.showAddress());
    }

    go(route) {
        changeAddress({
            inverted: this.inverted.input.checked,
            system: this.system.input.checked,
            zoom: route.join('.'),
        });
    }

    showAddress() {
        const address = readAddress();
        const isKnown = Object.keys(MEASURES).includes(address.measure);
        this.measure = isKnown ? address.measure : this.subject.measure;
        this.measures.querySelector(`[value=${this.measure}]`).checked = true;
        this.inverted.input.checked = Boolean(address.inverted);
        this.system.input.checked = Boolean(address.system);
        const layout = `${this.measure} ${address.inverted} ${address.system}`;
        if (layout !== this.layout)
            this.buildTree();
        this.layout = layout;
        const route = String(address.zoom).split('.').map(Number);
        const zoomed = this.root.follow(route);
        this.reset.disabled = zoomed === this.root;
        this.canvas.selected = null;
        this.canvas.show(zoomed);
        this.canvas.scrollTo(zoomed);
        this.describe(zoomed);
    }

    /* For a new filter. */
    rebuild() {
        this.layout = null;
        this.showAddress();
    }

    buildTree() {
        const {runs, wanted} = this.subject;
        const withSystem = this.system.input.checked;
        if (!this.pathsBySystem.has(withSystem))
            this.pathsBySystem.set(withSystem, new Paths(runs, withSystem));
        const paths = this.pathsBySystem.get(withSystem);
        const columns = runs.map(({graph}) => graph.sites[MEASURES[this.measure].column]);
        const weights = Float64Array.from(
            paths.origins, ({run, site}) => wanted(run, site) ? columns[run][site] : 0);
        const tree = {paths, weights, inverted: this.inverted.input.checked};
        this.root = new CallNode(tree, rowsWhere(weights.length, sample => weights[sample] > 0));
        this.mark();
    }

    mark() {
        const {paths, weights} = this.root.tree;
        this.marked = [];
        this.matches.textContent = '';
        if (!this.query)
            return;
        this.marked = paths.names.map(name => name.toLowerCase().includes(this.query));
        const found = this.root.samples.filter(sample => paths.passesThrough(sample, this.marked));
        this.matches.textContent = `${format.percent(sum(weights, found), this.root.value)} match`;
    }

    select(node) {
        if (node === this.canvas.selected)
            return;
        this.canvas.selected = node;
        this.canvas.draw();
        this.describe(node || this.canvas.zoomed);
    }

    describe(node) {
        if (!this.root.value) {
            fill(this.status, 'There is nothing to show by this measure.');
            return;
        }
        const isIdle = node === this.root && !this.canvas.selected;
        fill(this.status,
            element('strong', null, this.subject.describe(node, this.measure, this.root)), ' ',
            element('code', null, node.name), isIdle && element('span.remark', null, FLAME_HELP));
    }

    takeKey(event) {
        const {canvas} = this;
        const node = canvas.selected || canvas.zoomed;
        const row = canvas.nodesAt(node.depth);
        const moves = {
            ArrowUp: node.parent,
            ArrowDown: canvas.nodesAt(node.depth + 1).find(child => child.parent === node),
            ArrowLeft: row[row.indexOf(node) - 1],
            ArrowRight: row[row.indexOf(node) + 1],
        };
        if (event.altKey || event.ctrlKey || event.metaKey)
            return;
        if (event.key === 'Enter' || event.key === 'Escape') {
            this.go(event.key === 'Enter' ? node.route : []);
        } else if (event.key in moves) {
            this.select(moves[event.key] || node);
            canvas.scrollTo(canvas.selected);
        } else {
            return;
        }
        event.preventDefault();
    }
}
