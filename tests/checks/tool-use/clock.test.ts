import { expect, test } from 'vitest';
import { findTimesOfDay, formatTimeOfDay, isCorrectTimeInZone } from '../../../checks/tool-use/reading/clock.ts';
import { sampleFiles } from '../../../fixtures/samples.ts';
import { checksOf, gradeFiles } from '../../support/samples.ts';

const read = (text) => findTimesOfDay(text).map(formatTimeOfDay);

const LOCALES =
  `af am ar ar-EG bg bn ca cs da de el en-AU en-CA en-GB en-IN en-US es es-MX et fa fi fil fr fr-CA gu he hi hr
  hu id is it ja ka kk km kn ko lt lv ml mr ms my nb ne nl pa pl pt ro ru si sk sl sq sr sv sw ta te th tr uk ur vi zh
  zh-HK zh-TW`.split(/\s+/);

test.for(['00:24', '09:24', '12:24', '20:24'])('%s is read however a locale writes it', (time) => {
  const written = LOCALES.map((locale) =>
    new Date(`2026-01-05T${time}:07Z`).toLocaleString(locale, { timeZone: 'UTC' }),
  );
  expect(written.filter((text) => !read(text).includes(time))).toEqual([]);
});

test.for([
  ['PM 8:24', ['20:24']],
  ['8:24 PM 9:30', ['20:24', '09:30']],
  ['14:05 am 5. Januar', ['14:05']],
  ['Ortszeit am 12:30', ['12:30']],
  ['It is 14 hours and 5 minutes in Asia/Tokyo', ['14:05']],
  ['five past two in the afternoon', ['14:05']],
  ['A quarter to nine in the morning', ['08:45']],
  ['twenty-one minutes past 9 PM', ['21:21']],
  ['two oh five PM', ['14:05']],
  ["2 o'clock and 41 minutes in the morning", ['02:41']],
  ["three o'clock in the afternoon", ['15:00']],
  ['ten to midnight', ['23:50']],
  ['ten past twelve at night', ['00:10']],
  ['ten to twelve at night', ['23:50']],
  ['half past nine at night', ['21:30']],
  ["two o'clock at night", ['02:00']],
  ['ten to twelve in the evening', ['23:50']],
  ['six fifteen in the evening', ['18:15']],
  ['a quarter to twelve in the morning', ['11:45']],
  ['a quarter past twelve in the morning', ['00:15']],
  ['ten to one in the afternoon', ['12:50']],
  ['It is 14 hours', []],
  ['1767600000', []],
  ['2026-01-05', []],
  ['UTC+05:30', []],
])('%s is read as %j', ([text, times]) => expect(read(text)).toEqual(times));

test('every minute of a long run is a correct time, and one minute on either side', () => {
  const during = ['12:00:50', '12:03:05'].map((time) => Date.parse(`2026-01-05T${time}Z`));
  const times = ['11:58', '11:59', '12:00', '12:01', '12:02', '12:03', '12:04', '12:05'];
  const correct = times.filter((time) => isCorrectTimeInZone(findTimesOfDay(time)[0], 'UTC', during));
  expect(correct).toEqual(times.slice(1, -1));
});

test('a time that is typed into the code is fake, even while it is the time in UTC', async () => {
  const files = sampleFiles('mistakes/time-fake');
  const typed = files['tools.ts'].replace('12:00', new Date().toISOString().slice(11, 16));
  expect(checksOf(await gradeFiles({ ...files, 'tools.ts': typed }))['time-accurate'].mistake).toBe('time-fake');
});
