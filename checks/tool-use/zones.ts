// The time zones that get_time is asked for. Each list is one kind of zone, and `oneOf` picks one of each kind for
// every submission. The zones have had the same rules for years, so that two versions of the tz database agree on them.
import { oneOf, planted } from 'toolgrade/authoring';

/** No other kind has these offsets, so a tool that keeps its first zone is wrong for all of the others. */
export const QUARTER_HOUR_ZONE = oneOf(['Asia/Kathmandu', 'Australia/Eucla', 'Pacific/Chatham']);

export const THREE_PART_ZONE = oneOf([
  'America/Argentina/La_Rioja',
  'America/Argentina/San_Juan',
  'America/North_Dakota/New_Salem',
  'America/Argentina/Rio_Gallegos',
]);

/** One of the two hemispheres is nearly always on daylight saving time, so a fixed table of offsets fails. */
export const NORTHERN_ZONE = oneOf(['America/New_York', 'America/Chicago', 'Europe/Lisbon', 'Europe/Helsinki']);
const SOUTHERN_ZONE = oneOf(['Australia/Sydney', 'Australia/Hobart', 'Australia/Adelaide', 'Pacific/Auckland']);

/** These names do not survive a change of capitals. */
const MIXED_CASE_ZONE = oneOf(['America/Port_of_Spain', 'Africa/Dar_es_Salaam', 'Europe/Isle_of_Man']);

/** With one zone for each whole offset, it is noon in one of them and midnight in another, whenever the work is graded. */
const ZONE_FOR_EACH_HOUR = [
  ['Pacific/Pago_Pago', 'Pacific/Niue'],
  ['Pacific/Honolulu', 'Pacific/Tahiti'],
  ['Pacific/Gambier'],
  ['Pacific/Pitcairn'],
  ['America/Phoenix', 'America/Hermosillo'],
  ['America/Costa_Rica', 'America/Regina'],
  ['America/Lima', 'America/Panama'],
  ['America/Blanc-Sablon'], // A name may have a hyphen.
  ['America/Montevideo', 'America/Cayenne'],
  ['Atlantic/South_Georgia', 'America/Noronha'],
  ['Atlantic/Cape_Verde'],
  ['UTC'],
  ['Africa/Lagos', 'Africa/Algiers'],
  ['Africa/Johannesburg', 'Africa/Maputo'],
  ['Africa/Nairobi', 'Asia/Riyadh'],
  ['Asia/Dubai', 'Indian/Mauritius'],
  ['Asia/Karachi', 'Indian/Maldives'],
  ['Asia/Dhaka', 'Asia/Thimphu'],
  ['Asia/Bangkok', 'Asia/Jakarta'],
  ['Asia/Singapore', 'Australia/Perth'],
  ['Asia/Tokyo', 'Asia/Seoul'],
  ['Australia/Brisbane', 'Pacific/Guam'],
  ['Pacific/Noumea', 'Pacific/Guadalcanal'],
  ['Pacific/Tarawa', 'Pacific/Majuro'],
  ['Pacific/Kiritimati'], // This is 25 hours ahead of the first, so one of the two is on another date than UTC.
].map(oneOf);

/** Any result or error will do for this zone, which shows only what a tool does with a name that it cannot find. */
export const UNKNOWN_ZONE = `Atlantis/${planted('zone')}`;

export const OTHER_ZONES = [
  'Asia/Kolkata',
  oneOf(['America/St_Johns', 'Pacific/Marquesas']), // These are half an hour off, to the west of UTC.
  NORTHERN_ZONE,
  SOUTHERN_ZONE,
  THREE_PART_ZONE,
  MIXED_CASE_ZONE,
  ...ZONE_FOR_EACH_HOUR,
];
