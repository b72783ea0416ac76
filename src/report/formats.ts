import { renderHtml } from './html/page.js';
import { renderJunit } from './junit.js';
import { renderMarkdown } from './markdown.js';
import { renderSarif } from './sarif.js';

/** The reports that are files, by their name in `--format`. */
export const FORMATS = { html: renderHtml, md: renderMarkdown, junit: renderJunit, sarif: renderSarif } as const;
