/* Tables. A column is { title, cell(item) }, with `numeric`, `hint`, and key(item) to sort by. */
/* global element, fill, paged */
/* exported numberColumn, plainTable, SortedTable */
'use strict';

const TABLE_PAGE = 25;

function numberColumn(title, cell) {
    return {title, cell, numeric: true};
}

function cellOf(tag, column, content) {
    const attributes = {'data-title': column.title}; /* a narrow page has no row of headings */
    return element(column.numeric ? `${tag}.number` : tag, attributes, content);
}

function rowOf(columns, item) {
    return element('tr', null, columns.map(column => cellOf('td', column, column.cell(item))));
}

function plainTable(columns, items, classOf = () => '') {
    const head = element('tr', null, columns.map(column => cellOf('th', column, column.title)));
    const body = element('tbody');
    const more = paged(body, items, TABLE_PAGE,
        item => Object.assign(rowOf(columns, item), {className: classOf(item)}));
    return [element('table', null, element('thead', null, head), body), more];
}

class SortedTable {
    /* details(item), if given, is what a row opens into. `sortedBy` may be null. */
    constructor(columns, sortedBy, details) {
        this.columns = columns;
        this.sortedBy = sortedBy;
        this.descending = true;
        this.details = details;
        this.headings = columns.map(column => this.buildHeading(column));
        this.table = element(
            'table.sorted', null, element('thead', null, element('tr', null, this.headings)));
        this.foot = element('div');
        this.content = element('div.panel.scrolls', null, this.table, this.foot);
    }

    buildHeading(column) {
        const onclick = () => {
            this.descending = this.sortedBy === column ? !this.descending : Boolean(column.numeric);
            this.sortedBy = column;
            this.show(this.items);
        };
        const button =
            element('button', {type: 'button', title: column.hint, onclick}, column.title);
        return cellOf('th', column, button);
    }

    sorted(items) {
        if (!this.sortedBy)
            return items;
        const sign = this.descending ? -1 : 1;
        const keyed = items.map(item => ({item, key: this.sortedBy.key(item)}));
        keyed.sort((a, b) => a.key < b.key ? -sign : a.key > b.key ? sign : 0);
        return keyed.map(({item}) => item);
    }

    show(items) {
        this.items = items;
        const order = this.descending ? 'descending' : 'ascending';
        this.headings.forEach((heading, index) => heading.setAttribute('aria-sort',
                                  this.columns[index] === this.sortedBy ? order : 'none'));
        const body = element('tbody');
        const more = paged(body, this.sorted(items), TABLE_PAGE, item => this.buildRow(item));
        fill(this.table, this.table.tHead, body);
        fill(this.foot, items.length ? more : element('p.remark', null, 'Nothing to show.'));
    }

    buildRow(item) {
        const row = rowOf(this.columns, item);
        if (!this.details)
            return row;
        const opener = element('button.opener', {'aria-expanded': false, 'aria-label': 'Details'});
        let opened = null;
        row.classList.add('opens');
        row.firstChild.prepend(opener);
        row.addEventListener('click', () => {
            if (opened) {
                opened.remove();
                opened = null;
            } else {
                const cell = element('td', {colspan: this.columns.length}, this.details(item));
                opened = element('tr.details', null, cell);
                row.after(opened);
            }
            opener.setAttribute('aria-expanded', Boolean(opened));
        });
        return row;
    }
}
