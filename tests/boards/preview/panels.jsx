import {applyNullInsertThreshold, getFieldDisplayName, getFieldDisplayValues} from '@grafana/data';
import {BigValue, TimeSeries} from '@grafana/ui';
import {TableNG} from '@grafana/ui/unstable';

import {replaceVariables, theme} from './frames.js';

function Note({children}) {
  const style = {display: 'grid', placeItems: 'center', height: '100%', color: theme.colors.text.secondary};
  return <div style={style}>{children}</div>;
}

function Stat({panel: {options, fieldConfig}, frames, width, height}) {
  const {reduceOptions, colorMode, graphMode, textMode, text} = options;
  const [{display}] = getFieldDisplayValues({data: frames, fieldConfig, reduceOptions, replaceVariables, theme});
  return <BigValue value={display} {...{width, height, theme, colorMode, graphMode, textMode, text}} count={1} />;
}

function Table({panel, frames: [frame], width, height}) {
  const {cellHeight, sortBy: initialSortBy} = panel.options;
  return (
    <div style={{width, height}}>
      <TableNG data={frame} enableVirtualization={false} {...{cellHeight, initialSortBy, width, height}} />
    </div>
  );
}

function Graph({panel, frames, range, width, height}) {
  const drawn = frames.filter((frame) => frame.length > 0).map((frame) => applyNullInsertThreshold({frame}));
  return <TimeSeries frames={drawn} legend={panel.options.legend} timeRange={range} timeZone="utc" {...{width, height}} />;
}

function bands({fields: [time, field]}) {
  const step = time.config.interval;
  const merged = [];
  time.values.forEach((at, index) => {
    const last = merged.at(-1);
    if (last?.value === field.values[index] && last.to === at) {
      last.to += step;
    } else {
      merged.push({from: at, to: at + step, value: field.values[index], ...field.display(field.values[index])});
    }
  });
  return merged;
}

// Stand-in: Grafana publishes no state timeline, so only the words and colours in it are Grafana's.
function Timeline({frames, range, height}) {
  const percent = (span) => `${(100 * span) / (range.to - range.from)}%`;
  const rows = frames.filter((frame) => frame.length > 0);
  const grid = {display: 'grid', gridTemplateColumns: 'auto 1fr', gridAutoRows: 'minmax(0, 1fr)', gap: '4px 12px'};
  const band = {position: 'absolute', height: '100%', display: 'flex', alignItems: 'center', overflow: 'hidden'};
  return (
    <div style={{...grid, height, fontSize: 12}}>
      {rows.flatMap((frame, row) => [
        <div key={`name ${row}`} style={{alignSelf: 'center', textAlign: 'right'}}>
          {getFieldDisplayName(frame.fields[1], frame)}
        </div>,
        <div key={`bands ${row}`} style={{position: 'relative', overflow: 'hidden'}}>
          {bands(frame).map(({from, to, text, color}) => {
            const place = {left: percent(from - range.from), width: percent(to - from), textIndent: 6};
            const colours = {background: color, color: theme.colors.getContrastText(color)};
            return (
              <div key={from} style={{...band, ...place, ...colours}}>
                {text}
              </div>
            );
          })}
        </div>,
      ])}
    </div>
  );
}

const KINDS = {stat: Stat, table: Table, timeseries: Graph, 'state-timeline': Timeline};

export function Body(props) {
  const {panel, frames} = props;
  if (!frames) {
    return <Note>Needs Tempo, which the preview does not have</Note>;
  }
  const isEmpty = (frame) => (panel.type === 'table' ? frame.fields.length : frame.length) === 0;
  if (panel.type !== 'stat' && frames.every(isEmpty)) {
    return <Note>{panel.fieldConfig.defaults.noValue || 'No data'}</Note>;
  }
  const Kind = KINDS[panel.type];
  return <Kind {...props} />;
}
