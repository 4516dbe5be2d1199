/* What both pages have: their data, sections, tiles, the theme and the keys. */
/* global element, fill */
/* exported pageData, startPage, addSection, tile, noteList */
'use strict';

const pageData = JSON.parse(document.getElementById('data').textContent);

function setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    document.getElementById('theme').textContent = theme === 'dark' ? 'Light' : 'Dark';
    document.dispatchEvent(new Event('themechange'));
}

function toggleTheme() {
    setTheme(document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
}

/* The text stays, and the keys go to what was searched. */
function leaveSearchBox(event) {
    const section = event.target.closest('section');
    (section.querySelector('[role=application]') || section).focus({preventScroll: true});
    event.preventDefault();
}

/* The header stays in view, and wraps, so what is scrolled to must clear its present height. */
function keepClearOfHeader() {
    const header = document.querySelector('header');
    const measure = () =>
        document.documentElement.style.setProperty('--header', `${header.offsetHeight}px`);
    new ResizeObserver(measure).observe(header);
}

function takeShortcut(event) {
    if (event.key === 'Escape' && event.target.matches('[type=search]'))
        leaveSearchBox(event);
    if (event.altKey || event.ctrlKey || event.metaKey ||
        event.target.matches('[type=search], select'))
        return;
    const box = document.getElementById({'/': 'flame-search', 'f': 'spot-filter'}[event.key]);
    const link = document.getElementById('contents').children[Number(event.key) - 1];
    if (box)
        box.focus();
    else if (link)
        link.click();
    else if (event.key === 't')
        toggleTheme();
    else
        return;
    event.preventDefault();
}

function startPage(subject, ...tools) {
    document.title = `${subject} - blockprof`;
    fill(document.getElementById('subject'), subject);
    const theme = element('button', {id: 'theme', title: 'Change the theme', onclick: toggleTheme});
    fill(document.getElementById('tools'), tools, theme);
    const prefersDark = matchMedia('(prefers-color-scheme: dark)');
    const followSystem = () => setTheme(prefersDark.matches ? 'dark' : 'light');
    prefersDark.addEventListener('change', followSystem);
    followSystem();
    keepClearOfHeader();
    document.addEventListener('keydown', takeShortcut);
}

/* Returns the element for the section's content. Links leave the address alone. */
function addSection(id, title, ...content) {
    const body = element('div', null, content);
    const section = element('section', {id, tabindex: -1}, element('h2', null, title), body);
    const onclick = () => {
        section.focus({preventScroll: true});
        section.scrollIntoView();
    };
    document.getElementById('main').append(section);
    document.getElementById('contents').append(element('button', {onclick}, title));
    return body;
}

/* `tone` is 'bad', 'good' or 'plain'. */
function tile(label, value, remark, tone = 'plain') {
    return element(`div.tile.${tone}`, null, element('div.label', null, label),
        element('div.value', null, value), element('div.remark', null, remark));
}

function noteList(notes, lead = '') {
    const items = notes.map(
        ({text, mend}) => element('li', null, lead, text, ' ', element('span.remark', null, mend)));
    return notes.length > 0 && element('ul.notes', null, items);
}
