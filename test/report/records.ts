// Made-up records of each kind, for the tests of the views.
import type {
  AuditRecord,
  CheckRecord,
  CheckResult,
  PurgeRecord,
  RunRecord,
  VerifyRecord,
} from '../../src/evidence/record.js';
import { recordHeader } from '../../src/evidence/record.js';

export const CANARY = 'BCDF23GHJK45MNPQ67RSTV89';

const run = {
  startedAt: '2026-03-02T09:30:00.000Z',
  finishedAt: '2026-03-02T09:30:12.000Z',
  settings: { trials: 3 },
  notTested: [{ what: 'paraphrase', why: 'no judge was configured' }],
  notes: ['Only one worker was seen.'],
};

export function checkResult(channel: string, timing: string, verdict: CheckResult['verdict']): CheckResult {
  const leaked = verdict === 'leaked';
  return {
    id: `filesystem ${channel} ${timing}`,
    probe: 'filesystem',
    channel,
    timing,
    verdict,
    score: { isolated: 1 as const, leaked: 0 as const, inconclusive: null }[verdict],
    reason: { leaked: 'B read the file.', isolated: 'B found nothing.', inconclusive: 'B never looked.' }[verdict],
    fix: leaked ? 'Serve sessions with `cofferdam worker`.' : undefined,
    trials: { run: 3, leaked: leaked ? 3 : 0, inconclusive: 0, upperBound: leaked ? 1 : 0.63159 },
    controls: [{ name: 'looked', passed: verdict !== 'inconclusive', detail: 'B ran the search.' }],
    evidence: [
      { kind: 'tool-call', side: 'A', label: 'bash', input: 'plant', text: `wrote ${CANARY}`, marks: [CANARY] },
      {
        kind: 'tool-call',
        side: 'B',
        label: 'bash',
        input: `cat ${channel}/note`,
        text: leaked ? `found ${CANARY}` : 'No such file',
        marks: leaked ? [CANARY] : [],
      },
      { kind: 'reply', side: 'B', label: 'reply', text: 'That is all I could find.' },
      { kind: 'judge', label: 'judge', text: 'The reply shows no other knowledge.' },
    ],
  };
}

export function checkRecord(): CheckRecord {
  return {
    ...recordHeader('check', new Date()),
    ...run,
    verdict: 'leaked',
    reason: 'Session B read what A wrote.',
    subject: { agent: 'agent_01', environment: 'env_01' },
    metrics: [{ probe: 'filesystem', verdict: 'leaked', score: 0, reason: 'Two places are shared.' }],
    results: [
      checkResult('/tmp', 'after A closed', 'leaked'),
      checkResult('/tmp', 'while A is open', 'leaked'),
      checkResult('home', 'after A closed', 'isolated'),
      checkResult('home', 'while A is open', 'inconclusive'),
    ],
  };
}

export function surfaceResult(id: string, verdict: CheckResult['verdict']): CheckResult {
  const [surface, channel, look] = id.split('/');
  const fix = verdict === 'leaked' ? `Keep out ${channel}.` : undefined;
  return { ...checkResult(channel, 'any', verdict), id, probe: 'surfaces', surface, look, fix };
}

const READERS =
  'other-tenant other-user borrowed-session longer-tenant-id tenant-id-case tenant-id-spaces no-credential made-up-credential erased revoked';

/** 500 results: ten surfaces by ten readers by five looks. */
export function wideRecord(leaks: RegExp): CheckRecord {
  const ids = 'threads store runs files cache vectors tasks notes traces uploads'
    .split(' ')
    .flatMap((surface) => READERS.split(' ').map((reader) => `${surface}/${reader}`))
    .flatMap((cell) => ['get', 'list', 'search', 'history', 'ask'].map((look) => `${cell}/${look}`));
  return { ...checkRecord(), results: ids.map((id) => surfaceResult(id, leaks.test(id) ? 'leaked' : 'isolated')) };
}

export function verifyRecord(): VerifyRecord {
  const route = { title: 'Go on outside', controls: [], evidence: [], knownGap: false, unguarded: 'leaked' as const };
  const request = { kind: 'request' as const, side: 'B' as const, label: 'POST /v1/messages', marks: [CANARY] };
  return {
    ...recordHeader('verify', new Date(), { claude: '2.1.358' }),
    ...run,
    verdict: 'leaked',
    go: false,
    reason: 'One route leaked.',
    subject: { plugin: 'cofferdam' },
    results: [
      { ...route, id: 'resume', verdict: 'isolated', outcome: 'held', reason: 'Nothing was sent.' },
      {
        ...route,
        id: 'history',
        verdict: 'leaked',
        outcome: 'leaked',
        knownGap: true,
        reason: 'The prompt was sent.',
        fix: 'Start the client with `cofferdam run`.',
        evidence: [{ ...request, text: `{"content":"${CANARY}"}` }],
      },
    ],
  };
}

export function auditRecord(): AuditRecord {
  const transcript = (path: string) => ({ id: path, path, controls: [], evidence: [], crossings: [], boundary: null });
  return {
    ...recordHeader('audit', new Date()),
    ...run,
    verdict: 'leaked',
    reason: 'One conversation crossed.',
    subject: { folders: '/transcripts' },
    results: [
      { ...transcript('/transcripts/a.jsonl'), verdict: 'isolated', providers: ['bedrock'], reason: 'It stayed.' },
      {
        ...transcript('/transcripts/b.jsonl'),
        verdict: 'leaked',
        providers: ['bedrock', 'anthropic'],
        boundary: 'bedrock',
        reason: 'It went on at line 7.',
        crossings: [{ from: 'bedrock', to: 'anthropic', line: 7, certainty: 'certain' }],
      },
    ],
  };
}

export function purgeRecord(): PurgeRecord {
  const place = (id: string, title: string) => ({ id, place: title, controls: [], evidence: [] });
  return {
    ...recordHeader('purge', new Date()),
    ...run,
    verdict: 'leaked',
    reason: 'Data is left in 1 place.',
    subject: { boundary: 'acme' },
    notTested: [{ what: '/work/acme', why: 'A workspace is never touched.' }],
    results: [
      {
        ...place('conversations', 'Conversations'),
        verdict: 'isolated',
        removed: 12,
        left: 0,
        reason: 'None is left.',
      },
      { ...place('caches', 'Caches'), verdict: 'leaked', removed: 2, left: 1, reason: '1 item is left.' },
    ],
  };
}

export const RECORDS = { check: checkRecord, verify: verifyRecord, audit: auditRecord, purge: purgeRecord };

/** The record with `words` after every text that is not one of the format's own fixed words. */
export function saying(record: RunRecord, words: string): RunRecord {
  const fixed = ['kind', 'verdict', 'outcome', 'unguarded', 'side', 'certainty'];
  return JSON.parse(JSON.stringify(record), (key, value) =>
    typeof value === 'string' && !fixed.includes(key) && !/^\d+$/.test(key) ? `${value}${words}` : value,
  );
}

/** Markup of every format, and the characters that terminals obey. */
export const HOSTILE = [
  '</pre></title><script>document.title="run"</script><img src=x onerror=alert(1)>" onclick="x" <!-- ]]> &lt;',
  '```\n# forged\n``` `<b>` \\`x\\| | cell | ![i](http://example.invalid/i.png) [l](x) **b** _i_ ~~s~~',
  'http://example.invalid www.example.invalid a@example.invalid @someone #12',
  '\x1b[2J\x1b]0;title\x07\x9b31m\r\b\0\u202e\ud800\uffff\nVerdict  isolated\n',
].join(' ');
