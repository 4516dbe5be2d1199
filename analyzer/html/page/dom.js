/* Builds elements. Strings become text nodes, so nothing from a profile is ever read as markup. */
/* exported element, shape, fill, choice, checkbox, searchBox, disclosure, paged */
'use strict';

function fill(parent, ...children) {
    const present = children.flat(Infinity).filter(child => child);
    parent.replaceChildren(...present);
    return parent;
}

function furnish(node, classes, attributes, children) {
    node.classList.add(...classes);
    for (const [name, value] of Object.entries(attributes || {})) {
        if (name.startsWith('on'))
            node.addEventListener(name.slice(2), value);
        else if (value !== undefined && value !== null)
            node.setAttribute(name, value);
    }
    return fill(node, children);
}

/* `selector` is a tag with classes, as in 'td.number'. Children that are falsy are skipped. */
function element(selector, attributes, ...children) {
    const [tag, ...classes] = selector.split('.');
    return furnish(document.createElement(tag), classes, attributes, children);
}

function shape(selector, attributes, ...children) {
    const [tag, ...classes] = selector.split('.');
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    return furnish(node, classes, attributes, children);
}

/* Radio buttons that look like one control. `options` holds [value, label] pairs. */
function choice(name, title, options, chosen, onChange) {
    const buttons = options.map(([value, label]) => {
        const onchange = () => onChange(value);
        const checked = value === chosen ? '' : null;
        const input = element('input', {type: 'radio', name, value, checked, onchange});
        return element('label', null, input, element('span', null, label));
    });
    return element('div.choice', {'role': 'radiogroup', 'aria-label': title}, buttons);
}

function checkbox(id, label, onChange) {
    const input = element('input', {id, type: 'checkbox', onchange: () => onChange()});
    return {input, label: element('label.checkbox', null, input, label)};
}

function searchBox(id, label, onChange) {
    const oninput = event => onChange(event.target.value.trim().toLowerCase());
    const labels = {'placeholder': label, 'aria-label': label};
    return element('input', {id, type: 'search', oninput, ...labels});
}

/* The content is built when it is first opened. */
function disclosure(summary, build, open) {
    const details = element('details', {open: open ? '' : null}, element('summary', null, summary));
    const reveal = () => {
        if (details.open && details.children.length === 1)
            details.append(fill(element('div'), build()));
    };
    details.addEventListener('toggle', reveal);
    reveal();
    return details;
}

/* Appends the items to `parent` a page at a time, and returns the button for the next page. */
function paged(parent, items, pageSize, build) {
    const more = element('button.more', {type: 'button'});
    let shown = 0;
    const showPage = () => {
        for (const item of items.slice(shown, shown + pageSize))
            parent.append(build(item));
        shown += pageSize;
        more.hidden = shown >= items.length;
        more.textContent = `Show more (${(items.length - shown).toLocaleString('en-US')} left)`;
    };
    more.addEventListener('click', showPage);
    showPage();
    return more;
}
