/* Numbers as the text report writes them, and the measures that stacks are weighed by. */
/* exported format, MEASURES, sum */
'use strict';

const format = {
    number: value => Math.round(value).toLocaleString('en-US'),

    bytes(value) {
        if (Math.abs(value) < 1024)
            return `${Math.round(value)} B`;
        const units = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
        let scaled = value / 1024;
        for (; Math.abs(scaled) >= 1023.95 && units.length > 1; units.shift())
            scaled /= 1024;
        return `${scaled.toFixed(1)} ${units[0]}`;
    },

    duration(us) {
        if (us < 1e4)
            return `${(us / 1e3).toFixed(1)} ms`;
        return us < 1e6 ? `${Math.floor(us / 1e3)} ms` : `${(us / 1e6).toFixed(1)} s`;
    },

    elapsed(us) {
        const units = ['ns', 'µs', 'ms', 's'];
        let scaled = Math.abs(us) * 1000;
        for (; scaled >= 999.5 && units.length > 1; units.shift())
            scaled /= 1000;
        const decimals = units[0] === 'ns' ? 0 : (scaled < 99.95) + (scaled < 9.995);
        return us ? `${us < 0 ? '-' : ''}${scaled.toFixed(decimals)} ${units[0]}` : '0 s';
    },

    counted(count, noun, plural = `${noun}s`) {
        return `${format.number(count)} ${count === 1 ? noun : plural}`;
    },

    percent: (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`,

    signed: (value, write) => (value > 0 ? '+' : '') + write(value),
};

const MEASURES = {
    copies: {label: 'Copies', column: 'copies', write: format.number},
    bytes: {label: 'Bytes', column: 'bytes', write: format.bytes},
    peak: {label: 'At peak', column: 'at_peak_bytes', write: format.bytes},
    live: {label: 'Live', column: 'live_bytes', write: format.bytes},
    leaked: {label: 'Leaked', column: 'leaked_bytes', write: format.bytes},
    wait: {label: 'Wait', column: 'wait_us', write: format.elapsed},
    run: {label: 'Run', column: 'run_us', write: format.elapsed},
};

/* Adds up some rows of a column. */
function sum(column, rows) {
    let total = 0;
    for (let index = 0; index < rows.length; index++)
        total += column[rows[index]];
    return total;
}
