/* Draws a call tree, root at the top. The canvas is only as tall as its window, and is redrawn as
 * that scrolls, since a stack may be a thousand frames deep. */
/* global element */
/* exported FlameCanvas, MATCH_COLOUR */
'use strict';

const ROW_HEIGHT = 22;
const MOST_ROWS_IN_VIEW = 34;
const NARROWEST_BOX = 2;
const NARROWEST_LABEL = 28;
const NARROWEST_MATCH = 6;
const LABEL_PADDING = 5;
const MATCH_COLOUR = {
    hue: 290,
    saturation: 75,
    strength: 1
};

class FlameCanvas {
    /* paint(node) gives a box's { hue, saturation, strength }; the theme sets its lightness.
     * hasMatch(node) says whether the search finds the node or any below it. */
    constructor(paint, hasMatch) {
        this.paint = paint;
        this.hasMatch = hasMatch;
        this.canvas = element('canvas');
        this.extent = element('div', null, this.canvas);
        this.window =
            element('div.flame', {id: 'flame', tabindex: 0, role: 'application'}, this.extent);
        this.window.style.maxHeight = `${MOST_ROWS_IN_VIEW * ROW_HEIGHT}px`;
        this.window.addEventListener('scroll', () => this.draw());
        this.rows = [];
        this.zoomed = null;
        this.selected = null;
        new ResizeObserver(() => this.zoomed && this.show(this.zoomed)).observe(this.window);
        document.addEventListener('themechange', () => this.draw());
    }

    show(zoomed) {
        this.zoomed = zoomed;
        this.width = this.window.clientWidth;
        this.rows = [];
        for (let node = zoomed.parent; node; node = node.parent)
            this.rows[node.depth] = [{node, left: 0, width: this.width}];
        this.place(zoomed, 0, this.width);
        this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
        this.draw();
    }

    /* Children too narrow to draw become one strip, with no node. If the search finds any, the
     * strip stands for the widest of those, and is drawn however narrow it is. */
    place(node, left, width) {
        this.rowAt(node.depth).push({node, left, width});
        let next = left;
        let rest = 0;
        let match = null;
        for (const child of node.children) {
            const share = width * child.value / node.value;
            if (share < NARROWEST_BOX) {
                rest += share;
                match = match || (this.hasMatch(child) ? child : null);
            } else {
                this.place(child, next, share);
                next += share;
            }
        }
        const strip = match ? Math.max(rest, NARROWEST_MATCH) : rest;
        const start = Math.max(0, Math.min(next, left + width - strip));
        if (strip >= NARROWEST_BOX)
            this.rowAt(node.depth + 1)
                .push({node: match, left: start, width: strip, isStrip: true});
    }

    rowAt(depth) {
        this.rows[depth] = this.rows[depth] || [];
        return this.rows[depth];
    }

    nodesAt(depth) {
        return (this.rows[depth] || []).map(box => box.node).filter(node => node);
    }

    nodeUnder(event) {
        const row = this.rows[Math.floor((event.offsetY + this.window.scrollTop) / ROW_HEIGHT)];
        const boxes = (row || []).filter(
            ({node, left, width}) => node && event.offsetX >= left && event.offsetX < left + width);
        return boxes.length ? boxes.pop().node : null;
    }

    scrollTo(node) {
        const top = node.depth * ROW_HEIGHT;
        const least = top + 2 * ROW_HEIGHT - this.window.clientHeight;
        this.window.scrollTop = Math.min(Math.max(this.window.scrollTop, least), top);
    }

    draw() {
        const height = Math.min(this.rows.length, MOST_ROWS_IN_VIEW) * ROW_HEIGHT;
        const style = getComputedStyle(this.window);
        this.canvas.style.height = `${height}px`;
        this.canvas.width = this.width * devicePixelRatio;
        this.canvas.height = height * devicePixelRatio;
        const pen = this.canvas.getContext('2d');
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.translate(0, -this.window.scrollTop);
        pen.font = `12px ${style.fontFamily}`;
        pen.textBaseline = 'middle';
        const theme = {
            ink: style.color,
            faint: style.getPropertyValue('--line'),
            pale: Number(style.getPropertyValue('--flame-pale')),
            deep: Number(style.getPropertyValue('--flame-deep')),
            letter: pen.measureText('m').width,
        };
        const first = Math.floor(this.window.scrollTop / ROW_HEIGHT);
        this.rows.slice(first, first + MOST_ROWS_IN_VIEW + 1).forEach((row, index) => {
            for (const box of row)
                this.drawBox(pen, theme, box, (first + index) * ROW_HEIGHT);
        });
    }

    drawBox(pen, theme, {node, left, width, isStrip}, top) {
        if (!node) {
            pen.fillStyle = theme.faint;
            pen.fillRect(left, top, width - 1, ROW_HEIGHT / 4);
            return;
        }
        const {hue, saturation, strength} = isStrip ? MATCH_COLOUR : this.paint(node);
        const lightness = theme.pale + (theme.deep - theme.pale) * strength;
        pen.globalAlpha = node.depth < this.zoomed.depth ? 0.55 : 1;
        pen.fillStyle = `hsl(${hue} ${saturation}% ${lightness}%)`;
        pen.fillRect(left, top, width - 1, ROW_HEIGHT - 1);
        pen.globalAlpha = 1;
        pen.fillStyle = pen.strokeStyle = theme.ink;
        if (node === this.selected)
            pen.strokeRect(left + 0.5, top + 0.5, width - 2, ROW_HEIGHT - 2);
        if (isStrip || width < NARROWEST_LABEL)
            return;
        const room = Math.floor((width - 2 * LABEL_PADDING) / theme.letter);
        const label = node.name.length > room ? `${node.name.slice(0, room - 1)}…` : node.name;
        pen.fillText(label, left + LABEL_PADDING, top + ROW_HEIGHT / 2, width - LABEL_PADDING);
    }
}
