import regular from '@fontsource/inter/files/inter-latin-400-normal.woff2';
import medium from '@fontsource/inter/files/inter-latin-500-normal.woff2';
import {dateTime, ThemeContext} from '@grafana/data';
import {GlobalStyles, PanelChrome, PortalContainer} from '@grafana/ui';
import {flushSync} from 'react-dom';
import {createRoot} from 'react-dom/client';

import {describe, framesOf, theme} from './frames.js';
import {Body} from './panels.jsx';

// Grafana's grid.
const COLUMNS = 24;
const ROW_HEIGHT = 30;
const GAP = 8;

const TOP = 52;

function place({x, y, w, h}) {
  const column = (window.innerWidth - GAP) / COLUMNS;
  const row = ROW_HEIGHT + GAP;
  return {position: 'absolute', left: GAP + x * column, top: TOP + y * row, width: w * column - GAP, height: h * row - GAP};
}

function Panel({panel, frames, range}) {
  const box = place(panel.gridPos);
  if (panel.type === 'row') {
    return <h5 style={{...box, padding: 6}}>{panel.title}</h5>;
  }
  const padding = panel.type === 'table' ? 'none' : 'md';
  return (
    <div style={box} data-panel={panel.title}>
      <PanelChrome title={panel.title} width={box.width} height={box.height} padding={padding}>
        {(width, height) => (
          <div style={{width, height}} data-body>
            <Body {...{panel, frames, range, width, height}} />
          </div>
        )}
      </PanelChrome>
    </div>
  );
}

function Board({board, frames, range}) {
  return (
    <ThemeContext.Provider value={theme}>
      <GlobalStyles />
      <PortalContainer />
      <div style={{display: 'flex', justifyContent: 'space-between', padding: '14px 24px 0 12px'}}>
        <h4>{board.title}</h4>
        <span style={{color: theme.colors.text.secondary}}>A preview from Grafana's components, with made-up sessions</span>
      </div>
      {board.panels.map((panel) => (
        <Panel key={panel.id} panel={panel} frames={frames[panel.id]} range={range} />
      ))}
    </ThemeContext.Provider>
  );
}

const root = createRoot(document.getElementById('board'));
// Grafana's styles look for its font on its server.
const fonts = Promise.all(
  Object.entries({400: regular, 500: medium}).map(async ([weight, url]) =>
    document.fonts.add(await new FontFace('Inter', `url(${url})`, {weight}).load()),
  ),
);
const nextFrame = () => new Promise(requestAnimationFrame);

window.preview = async ({board, answers, from, to}) => {
  const times = {from: dateTime(from), to: dateTime(to)};
  const frames = {};
  const shown = {};
  for (const panel of board.panels.filter(({id}) => id in answers)) {
    frames[panel.id] = await framesOf(panel, answers[panel.id]);
    shown[panel.title] = describe(frames[panel.id]);
  }
  await fonts;
  flushSync(() => root.render(null));
  flushSync(() => root.render(<Board board={board} frames={frames} range={{...times, raw: times}} />));
  // A graph measures its legend before it draws.
  for (let frame = 0; frame < 10; frame++) {
    await nextFrame();
  }
  return shown;
};
