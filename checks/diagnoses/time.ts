import type { Evidence } from '../../graders/evidence/evidence.ts';
import { returnedValue } from '../../graders/run/outcome.ts';
import { type Finding, finding, firstFinding, given } from '../check.ts';
import { clockAt, clocksIn, isTimeIn, showClock } from './clock.ts';
import { show, showCall } from './show.ts';
import { stoppedIn } from './stops.ts';

type TimeProbe = Evidence['timeCalls'][number];

/** How an object is quoted where text was wanted: the second form is in Node 24's error messages. */
const OBJECT_AS_TEXT = /\[object Object\]|#<Object>/;

const clocksOf = ({ outcome }: TimeProbe) => clocksIn(returnedValue(outcome));
const tried = ({ args }: TimeProbe, found: Finding | undefined) => given(showCall({ name: 'get_time', args }), found);

/** One zone that gives a time is enough here; `timeIsWrong` judges them all. */
export function noClockTime(probes: TimeProbe[]): Finding | undefined {
  if (probes.some((probe) => clocksOf(probe).length > 0)) return undefined;
  const expected = 'a time of day, such as 14:05 or 2:05 PM';
  return firstFinding(probes, (probe) => {
    const seen = show(returnedValue(probe.outcome));
    const found =
      stoppedIn(probe.outcome, expected) ??
      finding('time-not-a-clock', 'get_time gave no time of day.', expected, seen);
    return tried(probe, OBJECT_AS_TEXT.test(found.seen) ? { ...found, mistake: 'positional-arguments' } : found);
  });
}

export function timeIsWrong(probes: TimeProbe[]): Finding | undefined {
  const shows = (probe: TimeProbe, zone: string): boolean =>
    clocksOf(probe).some((clock) => isTimeIn(clock, zone, probe.during));
  const readings = new Set(probes.map((probe) => clocksOf(probe)[0]?.minutes));

  return firstFinding(probes, (probe) => {
    const { timezone } = probe.args;
    if (shows(probe, timezone)) return undefined;
    const expected = `${showClock(clockAt(timezone, probe.during[1]))}, the time in ${timezone} just then`;
    const seen = show(returnedValue(probe.outcome));
    const diagnose = (): Finding => {
      if (probes.every((each) => shows(each, 'UTC'))) {
        return finding(
          'time-zone-ignored',
          "get_time gives the machine's own time, whatever the zone.",
          expected,
          seen,
        );
      }
      if (readings.size === 1)
        return finding('time-fake', 'get_time gives one fixed time for every zone.', expected, seen);
      return finding('time-wrong', `get_time does not give the real time in ${timezone}.`, expected, seen);
    };
    return tried(probe, stoppedIn(probe.outcome, expected) ?? diagnose());
  });
}
