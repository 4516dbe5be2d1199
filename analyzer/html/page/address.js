/* The state of the page lives in its address, so that Back undoes a step, and a reload or a link
 * keeps it. Whoever shows a part of it listens for 'hashchange'. */
/* exported readAddress, changeAddress */
'use strict';

/* An object, in which a flag is true. */
function readAddress() {
    const entries = [...new URLSearchParams(location.hash.slice(1))];
    return Object.fromEntries(entries.map(([name, value]) => [name, value || true]));
}

/* A falsy value takes its entry out. An empty address would scroll to the top, hence 'all'. */
function changeAddress(changes) {
    const parts = Object.entries({...readAddress(), all: false, ...changes})
                      .filter(([, value]) => value)
                      .map(([name, value]) => value === true ? name : `${name}=${value}`);
    location.hash = parts.join('&') || 'all';
}
