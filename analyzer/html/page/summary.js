/* The report's totals, advice and list of processes. */
/* global element, format, placeLabel, plainTable, sourceLine, sum, tile, paged */
/* global numberColumn */
/* exported summaryTiles, adviceCards, processTable, processName */
'use strict';

const ADVICE_PAGE = 6;

function processName(process) {
    return `${process.name} (${process.pid})`;
}

function findingsTile(findings) {
    const errors = findings.filter(({severity}) => severity === 'error').length;
    const remark = `${format.counted(errors, 'error')}, ` +
        format.counted(findings.length - errors, 'warning');
    const tone = errors ? 'bad' : findings.length ? 'warning' : 'plain';
    return tile('Findings', format.number(findings.length), remark, tone);
}

function leakTile(total, processes) {
    const judged = processes.filter(({unchecked}) => !unchecked.includes('leak')).length;
    if (!judged && !total('leaked_bytes'))
        return tile('Leaked', 'unknown', 'leaks were not checked');
    const scope =
        judged < processes.length ? `, in ${judged} of ${processes.length} processes` : '';
    const toneWithoutLeaks = scope ? 'warning' : 'good';
    return tile('Leaked', format.bytes(total('leaked_bytes')),
        format.counted(total('leaked_blocks'), 'block') + scope,
        total('leaked_bytes') ? 'bad' : toneWithoutLeaks);
}

/* `view` is what the process filter lets through: { graph, sites, processes, findings }. */
function summaryTiles({graph, sites, processes, findings}) {
    const total = column => sum(graph.sites[column], sites);
    const largest = key => processes.reduce((most, process) => Math.max(most, process[key]), 0);
    return element('div.tiles', null, findingsTile(findings),
        tile('Copies to the heap', format.number(total('copies')),
            `and ${format.counted(total('retains'), 'retain')}`),
        tile('Bytes copied', format.bytes(total('bytes')),
            `with ${format.counted(total('cell_moves'), '__block variable')}`),
        tile(processes.length > 1 ? 'Largest peak' : 'Peak', format.bytes(largest('peak_bytes')),
            `at most ${format.counted(largest('peak_blocks'), 'block')}`),
        tile('Live at the end', format.bytes(total('live_bytes')),
            format.counted(total('live_blocks'), 'block')),
        leakTile(total, processes));
}

function adviceCard(advice) {
    return element('article.card', null,
        element('h3', null, element('span.badge', null, advice.kind), advice.title),
        element('p', null, placeLabel(advice.location)), sourceLine(advice.location),
        element('p', null, advice.action, ' ', element('strong', null, `Saves ${advice.saving}.`)));
}

function adviceCards(advice) {
    const cards = element('div.cards');
    return [cards, paged(cards, advice, ADVICE_PAGE, adviceCard)];
}

function describeEnding({ending, status}) {
    const words = {
        exit: `exit ${status}`,
        signal: `signal ${status}`,
        running: 'still running',
        unknown: 'killed, or not recorded',
    };
    return words[ending] || ending;
}

function processTable(processes) {
    const columns = [
        {title: 'Command', cell: ({argv, name}) => element('code', null, argv.join(' ') || name)},
        numberColumn('PID', ({pid}) => String(pid)),
        numberColumn('Parent', ({ppid}) => String(ppid)),
        numberColumn('Time', process => format.duration(process.duration_us)),
        numberColumn('Peak', process => format.bytes(process.peak_bytes)),
        numberColumn('Ending', describeEnding),
        {title: 'Not checked for', cell: ({unchecked}) => unchecked.join(', ')},
    ];
    return element('div.panel.scrolls', null, plainTable(columns, processes));
}
