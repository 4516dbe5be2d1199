/* One run's sites, stacks and places. columns.h and graph.h describe the packed tables. */
/* exported Graph, NONE, rowsWhere, groupRows */
'use strict';

const NONE = -1;

const DIGIT_VALUES = new Uint8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'].forEach((digit, value) => {
    DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

function unpackColumn(text, column) {
    const MORE = 32;
    for (let at = 0, row = 0, value = 0, scale = 1; at < text.length; at++) {
        const digit = DIGIT_VALUES[text.charCodeAt(at)];
        value += digit % MORE * scale;
        scale *= MORE;
        if (digit < MORE) {
            column[row++] = value - 1;
            value = 0;
            scale = 1;
        }
    }
    return column;
}

function unpack(packed, Column) {
    const table = {rows: packed.rows};
    for (const [name, text] of Object.entries(packed.columns))
        table[name] = unpackColumn(text, new Column(packed.rows));
    return table;
}

function rowsWhere(count, wanted) {
    const rows = [];
    for (let row = 0; row < count; row++) {
        if (wanted(row))
            rows.push(row);
    }
    return rows;
}

/* A map from each key to its rows. */
function groupRows(rows, keyOf) {
    const groups = new Map();
    for (const row of rows) {
        const key = keyOf(row);
        const group = groups.get(key);
        if (group)
            group.push(row);
        else
            groups.set(key, [row]);
    }
    return groups;
}

class Graph {
    constructor(packed) {
        this.texts = packed.texts;
        this.places = unpack(packed.places, Int32Array);
        this.stacks = unpack(packed.stacks, Int32Array);
        this.sites = unpack(packed.sites, Float64Array);
        this.spots = {};
        for (const [grouping, table] of Object.entries(packed.spots))
            this.spots[grouping] = unpack(table, Float64Array);
    }

    /* In the shape that places have in the JSON report. */
    place(row) {
        if (row === NONE)
            return null;
        const text = column => this.texts[this.places[column][row]];
        return {
            name: text('name'),
            function: text('name') === text('position') ? null : text('name'),
            position: text('position'),
            file: text('file'),
            line: this.places.line[row],
            source: text('source'),
            system: this.places.system[row] === 1,
            inlined: this.places.inlined[row] === 1,
            line_is_blocks: this.places.line_is_blocks[row] === 1,
        };
    }

    /* Calls `visit` with the row of each place, innermost first. */
    walk(innermost, visit) {
        const {up, place} = this.stacks;
        const {inlined} = this.places;
        for (let stack = innermost; stack !== NONE; stack -= up[stack]) {
            let row = place[stack];
            while (inlined[row])
                visit(row++);
            visit(row);
        }
    }

    stack(innermost) {
        const places = [];
        this.walk(innermost, row => places.push(this.place(row)));
        return places;
    }

    /* For each stack, 1 if the lower-case text is in a function's name or position on it. */
    stacksWith(text) {
        const {name, position, inlined} = this.places;
        const inText = this.texts.map(candidate => candidate.toLowerCase().includes(text));
        const inFrame = new Uint8Array(this.places.rows);
        for (let row = inFrame.length - 1; row >= 0; row--)
            inFrame[row] =
                inText[name[row]] | inText[position[row]] | inlined[row] & inFrame[row + 1];
        const {up, place} = this.stacks;
        const found = new Uint8Array(this.stacks.rows);
        for (let stack = 0; stack < found.length; stack++)
            found[stack] = inFrame[place[stack]] | (up[stack] <= stack && found[stack - up[stack]]);
        return found;
    }
}
