// From Prometheus's and Tempo's replies to the frames that a panel draws. Transformations, overrides, mappings, units and links
// are Grafana's own code; what stands in for its server or its app is marked.
import * as data from '@grafana/data';
import {transformV2} from '@grafana/prometheus';
import {lastValueFrom} from 'rxjs';

export const theme = data.createTheme({colors: {mode: 'dark'}});

// Stand-in: the app fills these registries when it starts.
data.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(data.standardTransformers))].map((transformation) => ({
    id: transformation.id,
    name: transformation.name,
    transformation,
  })),
);

const STANDARD = ['unit', 'decimals', 'min', 'max', 'fieldMinMax', 'displayName', 'noValue', 'color', 'thresholds'];
const CUSTOM = [
  ...['align', 'cellOptions', 'hideFrom.viz', 'minWidth', 'width', 'wrapText'],
  ...['axisSoftMax', 'barAlignment', 'drawStyle', 'fillOpacity', 'showPoints', 'stacking'],
  ...['lineInterpolation', 'lineStyle', 'lineWidth'],
];

function property(path, isCustom) {
  const id = isCustom ? `custom.${path}` : path;
  const shouldApply = (field) => isCustom || field.type !== data.FieldType.time;
  return {id, name: id, path, isCustom, shouldApply, process: (value) => value};
}

const fieldConfigRegistry = new data.FieldConfigOptionsRegistry(() => [
  ...[...STANDARD, 'mappings', 'links'].map((path) => property(path, false)),
  ...CUSTOM.map((path) => property(path, true)),
]);

// Stand-in for the server: a frame for each series, and one without fields for an empty reply.
function toFrames({refId, legendFormat, instant}, reply, step) {
  if (reply.length === 0) {
    return [data.createDataFrame({refId, fields: []})];
  }
  return reply.map(({metric, value, values = [value]}) =>
    data.createDataFrame({
      refId,
      meta: {custom: {resultType: instant ? 'vector' : 'matrix'}},
      fields: [
        {name: 'Time', type: 'time', config: {interval: step * 1000}, values: values.map(([time]) => time * 1000)},
        {
          name: 'Value',
          type: 'number',
          labels: metric,
          config: legendFormat ? {displayNameFromDS: data.renderLegendFormat(legendFormat, metric)} : {},
          values: values.map(([, number]) => Number(number)),
        },
      ],
    }),
  );
}

// Stand-in for Tempo's data source: a row for each span, and a column for each attribute of a span or its group.
function spansFrame({traces}) {
  const rows = traces.flatMap((trace) =>
    trace.spanSets.flatMap(({spans, attributes = []}) =>
      spans.map((span) => ({
        traceIdHidden: trace.traceID,
        traceService: trace.rootServiceName,
        traceName: trace.rootTraceName,
        spanID: span.spanID,
        time: span.startTimeUnixNano / 1e6,
        name: span.name,
        ...Object.fromEntries([...attributes, ...span.attributes].map(({key, value}) => [key, value.stringValue])),
        duration: Number(span.durationNanos),
      })),
    ),
  );
  const titles = {spanID: 'Span ID', time: 'Start time', name: 'Name', duration: 'Duration'};
  const types = {time: 'time', duration: 'number'};
  // The replies were recorded with a condition on the service's name, which the boards do not have.
  const names = Object.keys(rows[0]).filter((name) => name !== 'service.name');
  const fields = names.map((name) => ({
    name,
    type: types[name] ?? 'string',
    config: {displayNameFromDS: titles[name]},
    values: rows.map((row) => row[name]),
  }));
  return data.createDataFrame({fields});
}

function prometheusFrames(targets, {replies, step}) {
  const series = targets.flatMap((target) => toFrames(target, replies[target.refId], step));
  return transformV2({data: series}, {targets, app: data.CoreApp.Dashboard}, {}).data;
}

// Stand-in for the app's variables. Only a row's cells are filled in.
export function replaceVariables(text, scopedVars) {
  return text.replace(/\$\{__data\.fields\.(\w+)(:percentencode)?\}/g, (_, name, encoded) => {
    const {frame, rowIndex} = scopedVars.__dataContext.value;
    const cell = data.getFieldDisplayValuesProxy({frame, rowIndex})[name]?.text ?? '';
    return encoded ? encodeURIComponent(cell) : encodeURI(cell);
  });
}

export async function framesOf(panel, answer) {
  const {targets, fieldConfig, transformations = []} = panel;
  const frames = answer.search ? [spansFrame(answer.search)] : prometheusFrames(targets, answer);
  const transformed = await lastValueFrom(data.transformDataFrame(transformations, frames));
  const options = {fieldConfig, fieldConfigRegistry, replaceVariables, theme, timeZone: 'utc'};
  return data.applyFieldOverrides({data: transformed, ...options});
}

export function describe(frames) {
  const fields = frames.flatMap((frame) =>
    frame.fields.map((field) => {
      const shown = field.values.map((value) => field.display(value));
      const cells = {
        text: shown.map(data.formattedValueToString),
        colour: shown.map((value) => value.color),
        link: shown.map((_, valueRowIndex) => field.getLinks({valueRowIndex})[0]?.href ?? null),
      };
      return [data.getFieldDisplayName(field, frame, frames), cells];
    }),
  );
  return Object.fromEntries(fields);
}
