import { type Check, check, firstOf } from 'toolgrade/authoring';
import { descriptionCopiedFrom, descriptionVague, parameterUndescribed } from '../mistakes/descriptions.ts';
import { notWritten } from '../mistakes/schema.ts';
import { READ_EXPORTS_CASE, schemaIn, TIME_TOOL, WEATHER_TOOL } from '../reading/schemas.ts';

export const clearDescriptions: Check = check({
  id: 'clear-descriptions',
  title: 'the tools and their parameters are described',
  step: 'Step 4',
  points: 5,
  needs: ['weather-schema'],
  cases: { exports: READ_EXPORTS_CASE },
  judge({ exports }) {
    const [weather, time] = [schemaIn(exports, WEATHER_TOOL), schemaIn(exports, TIME_TOOL)];
    return (
      firstOf(weather, [notWritten, descriptionVague, parameterUndescribed]) ??
      firstOf(time.isWritten ? [time] : [], [descriptionVague, descriptionCopiedFrom(weather), parameterUndescribed])
    );
  },
});
