/* Places and stacks. A place is as in the JSON report; a Graph's also has its `position`. */
/* global element */
/* exported callerTrail, placeLabel, sourceLine, stackList */
'use strict';

function positionOf({position, file, line, module, address}) {
    if (position)
        return position;
    if (!file)
        return module ? `${module}+${address}` : address;
    return file.split('/').pop() + (line ? `:${line}` : '');
}

function placeLabel(place) {
    if (!place)
        return element('code', null, 'an unknown place');
    return element('code', null, place.line_is_blocks && 'a line in the block at ',
        element('span.position', {title: place.file}, positionOf(place)),
        place.function && `, in ${place.name || place.function}`);
}

function sourceLine(place) {
    return place && place.source &&
        element('pre.source', null, element('span.remark', null, `${place.line} │ `), place.source);
}

const TRAIL_LENGTH = 5;

/* The nearest callers in the user's own code. Stacks are innermost first. */
function callerTrail(places) {
    const callers = places.filter(({system}) => !system).slice(1);
    const names = callers.slice(0, TRAIL_LENGTH).map(({name}) => `← ${name}`);
    return names.join(' ') + (callers.length > TRAIL_LENGTH ? ' …' : '');
}

const QUEUED = {
    name: '[queued]'
};

/* `hops` are the stacks that it was queued from. A Graph's stacks include theirs. */
function stackList(places, hops = []) {
    const item = place => place.name === QUEUED.name ?
        element('li.hop', null, element('strong', null, 'queued from')) :
        element(place.system ? 'li.system' : 'li', null, placeLabel(place),
            place.inlined && element('span.remark', null, ' inlined'));
    const all = [...places || [], ...hops.flatMap(hop => [QUEUED, ...hop])];
    return element('ol.stack', {start: 0}, all.map(item));
}
