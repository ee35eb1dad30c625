import fc from 'fast-check';
import { formatHours, parseHours, parseSchedule } from '../../src/cli/import/cells/hours';
import { WEEKDAYS, type Span } from '../../src/stores/hours';

const NOW = Date.parse('2026-12-30T12:00Z');
const read = (text: string) => parseSchedule('hours', text, NOW);
const shown = (spans: Span[]) => spans.map(({ opens, closes }) => `${opens}-${closes}`).join();
const daily = (spans: string) => WEEKDAYS.map(() => spans);
const week = (text: string) => {
  const { hours } = read(text)!;
  return WEEKDAYS.map((weekday) => shown(hours!.filter(({ day }) => day === weekday)));
};

test.each([
  ['Open 24 hours', daily('00:00-24:00')],
  ['24/7', daily('00:00-24:00')],
  ['6am-midnight', daily('06:00-00:00')],
  ['18:00 to midnight', daily('18:00-00:00')],
  ['11:30\u202fAM\u2009–\u20092:00\u202fPM, 6:00 – 9:00 PM', daily('11:30-14:00,18:00-21:00')],
  ['9-5pm every day', daily('09:00-17:00')],
  ['8 a.m. - noon', daily('08:00-12:00')],
  ['Sunday - Saturday - 24 hrs', daily('00:00-24:00')],
  ['Sun 6:00 A - 9P Mon-Fri 6am-9pmSat 6am-9pm', daily('06:00-21:00')],
  ['18:00-26:00', daily('18:00-02:00')],
  ['Mo 09:00-05:00; Tu 18:00-2:00', ['09:00-05:00', '18:00-02:00', '', '', '', '', '']],
  [
    'Tu-Th 09:00-12:00, We 14:00-18:00, Th off',
    ['', '09:00-12:00', '09:00-12:00,14:00-18:00', '', '', '', ''],
  ],
  ['Monday: Closed\nTuesday: 9 AM–5 PM', ['', '09:00-17:00', '', '', '', '', '']],
  [
    'Tues. & Thurs. 9.30-17.00 Sundays 10am-2pm',
    ['', '09:30-17:00', '', '09:30-17:00', '', '', '10:00-14:00'],
  ],
  ['9am-5pm, closed weekends', [...daily('09:00-17:00').slice(2), '', '']],
  ['Sa,Su,PH 10:00-22:00; SH Mo,Tu 10:00-12:00', ['', '', '', '', '', '10:00-22:00', '10:00-22:00']],
])('reads the weekly hours %j', (text, expected) => {
  expect(week(text)).toEqual(expected);
});

test.each([
  ['Dec 25 off', ['2027-12-25 ']],
  ['24/7; 24 December 9am-1pm', ['2027-12-24 09:00-13:00']],
  ['Dec 25,26,Jan 01 off', ['2027-12-25 ', '2027-12-26 ', '2027-01-01 ']],
  ['2027 Dec 31-Jan 01 closed', ['2027-12-31 ', '2028-01-01 ']],
  ['Dec 29-Jan 1 off', ['2026-12-29 ', '2026-12-30 ', '2026-12-31 ', '2027-01-01 ']],
  [
    '2027-12-24: 09:00-12:00, 2027-12-24: 14:00-16:00, 2027-12-25: x',
    ['2027-12-24 09:00-12:00,14:00-16:00', '2027-12-25 '],
  ],
])('reads the dates in %j', (text, expected) => {
  expect(read(text)!.dates.map(({ date, spans }) => `${date} ${shown(spans)}`)).toEqual(expected);
});

test('leaves out no day of a leap year, and adds none to another', () => {
  expect(read('2028 Jan 1-Dec 31 off')!.dates).toHaveLength(366);
  expect(read('2027 Jan 1-Dec 31 off')!.dates).toHaveLength(365);
  expect(parseSchedule('hours', 'Dec 25 off', Date.parse('2027-12-27T12:00Z'))!.dates).toEqual([
    { date: '2028-12-25', spans: [] },
  ]);
});

test('says that a rule for holidays is left out, and takes none for the whole week', () => {
  expect(read('PH off')).toEqual({ dates: [], remarks: [expect.stringMatching(/holidays.*left out/)] });
});

test.each([
  ['Mon-Fri 9:00-5:00', /"9:00-5:00" may be before or after noon/],
  ['Mo 11:00-10:00', /before or after noon/],
  ['9-midnight', /before or after noon/],
  ['Mo 11:00-12:30,5:00-10:00', /"5:00-10:00" may be/],
  ['Mo-Fr 09:00-12:00; 14:00-18:00', /replaces all of/],
  ['Mo-Fr 09:00-12:00\n14:00-18:00', /replaces all of/],
  ['Closed Sunday; 9am-5pm', /replaces all of/],
  ['Closed Monday, Tue-Sun 9am-5pm', /before or after them/],
  ['9am-12pm Mon-Fri, Sat 1pm-5pm', /before or after them/],
  ['Mo-Su 09:00-18:00, Su 10:00-14:00', /overlaps/],
])('refuses %j, which has two readings', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

test.each([
  '9-5',
  'Mo 12:00+',
  'Mo 12:00-21:00+',
  '15:00-late',
  'Apr-Oct 09:00-18:00',
  'Su[1] off',
  'Feb 30 off',
  '2027 Feb 29 off',
  'Open',
  'Mo-Fr',
])('takes nothing from %j', (text) => expect(read(text)).toBeUndefined());

test('any span comes back from its export', () => {
  const time = fc
    .tuple(fc.nat(23), fc.constantFrom('00', '30'))
    .map(([hour, minutes]) => `${String(hour).padStart(2, '0')}:${minutes}`);
  const span = fc.record({ day: fc.constantFrom(...WEEKDAYS), opens: time, closes: time });
  fc.assert(
    fc.property(span, (hours) => expect(parseHours(formatHours([hours]))).toEqual([hours])),
    { seed: 1, numRuns: 1000 },
  );
});
