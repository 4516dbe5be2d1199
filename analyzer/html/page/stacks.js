/* Places and stacks. A place is as in the JSON report; a Graph's also has its `position`. */
/* global element */
/* exported placeLabel, sourceLine, stackList */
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
    return element('code', null, element('span.position', {title: place.file}, positionOf(place)),
        place.function && `, in ${place.function}`);
}

function sourceLine(place) {
    return place && place.source &&
        element('pre.source', null, element('span.remark', null, `${place.line} │ `), place.source);
}

/* Innermost first. */
function stackList(places) {
    const item = place => element(place.system ? 'li.system' : 'li', null, placeLabel(place),
        place.inlined && element('span.remark', null, ' inlined'));
    return element('ol.stack', {start: 0}, (places || []).map(item));
}
