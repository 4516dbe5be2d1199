/* The tree behind a flame graph. Stacks are merged by function name, and a node's children are
 * worked out only when it is wide enough to draw, so the cost follows what is on the screen. */
/* global NONE, groupRows, sum */
/* exported Paths, CallNode */
'use strict';

/* Each site that copies is a sample: a list of names, innermost first. */
class Paths {
    /* `runs` holds { graph, leafOf }; leafOf(site), if given, names an innermost box. */
    constructor(runs, withSystem) {
        this.names = [];
        this.kinds = [];
        this.ids = new Map();
        this.steps = new Int32Array(1024);
        this.length = 0;
        this.starts = [0];
        this.origins = [];
        runs.forEach((run, index) => this.addRun(run, index, withSystem));
    }

    idOf(name, kind) {
        if (!this.ids.has(name)) {
            this.ids.set(name, this.names.push(name) - 1);
            this.kinds.push(kind);
        }
        return this.ids.get(name);
    }

    push(id) {
        if (this.length === this.steps.length) {
            const larger = new Int32Array(2 * this.length);
            larger.set(this.steps);
            this.steps = larger;
        }
        this.steps[this.length++] = id;
    }

    addRun({graph, leafOf}, run, withSystem) {
        const {name, system} = graph.places;
        const ids =
            name.map((text, row) => this.idOf(graph.texts[text], system[row] ? 'system' : 'user'));
        const pushAny = row => this.push(ids[row]);
        const pushOwn = row => system[row] || this.push(ids[row]);
        for (let site = 0; site < graph.sites.rows; site++) {
            if (!graph.sites.bytes[site] && !graph.sites.run_us[site])
                continue;
            if (leafOf)
                this.push(this.idOf(leafOf(site), 'block'));
            const before = this.length;
            graph.walk(graph.sites.stack[site], withSystem ? pushAny : pushOwn);
            if (this.length === before)
                graph.walk(graph.sites.stack[site], pushAny);
            this.starts.push(this.length);
            this.origins.push({run, site});
        }
    }

    nameAt(sample, depth, inverted) {
        const start = this.starts[sample];
        const end = this.starts[sample + 1];
        if (depth >= end - start)
            return NONE;
        return this.steps[inverted ? start + depth : end - 1 - depth];
    }

    /* `marked` has an entry for each name. */
    passesThrough(sample, marked) {
        for (let step = this.starts[sample]; step < this.starts[sample + 1]; step++) {
            if (marked[this.steps[step]])
                return true;
        }
        return false;
    }
}

class CallNode {
    /* `tree` is { paths, weights, inverted }, with a weight for each sample. */
    constructor(tree, samples, parent = null, id = NONE) {
        this.tree = tree;
        this.samples = samples;
        this.parent = parent;
        this.id = id;
        this.depth = parent ? parent.depth + 1 : 0;
        this.value = sum(tree.weights, samples);
        this.name = parent ? tree.paths.names[id] : 'all';
        this.kind = parent ? tree.paths.kinds[id] : 'system';
        this.known = null;
    }

    /* The widest first. */
    get children() {
        if (this.known)
            return this.known;
        const {paths, inverted} = this.tree;
        const nameOf = sample => paths.nameAt(sample, this.depth, inverted);
        const first = this.samples.length ? nameOf(this.samples[0]) : NONE;
        const isStraight = this.samples.every(sample => nameOf(sample) === first);
        const groups =
            isStraight ? new Map([[first, this.samples]]) : groupRows(this.samples, nameOf);
        groups.delete(NONE);
        this.known = [...groups].map(([id, samples]) => new CallNode(this.tree, samples, this, id));
        return this.known.sort((a, b) => b.value - a.value || (a.name < b.name ? -1 : 1));
    }

    /* Whether this node, or any below it, has a name that is marked. */
    leadsTo(marked) {
        const {paths, inverted} = this.tree;
        return this.samples.some(sample => {
            for (let depth = this.depth - 1, id;
                 (id = paths.nameAt(sample, depth, inverted)) !== NONE; depth++) {
                if (marked[id])
                    return true;
            }
            return false;
        });
    }

    /* The names that lead here from the root. */
    get route() {
        return this.parent ? [...this.parent.route, this.id] : [];
    }

    /* As far along the route as this tree goes. */
    follow(route) {
        const child = this.children.find(candidate => candidate.id === route[0]);
        return child ? child.follow(route.slice(1)) : this;
    }
}
