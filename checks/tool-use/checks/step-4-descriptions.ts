import { type Check, check, firstOf } from 'toolgrade/authoring';
import { descriptionCopiedFrom, descriptionVague, parameterUndescribed } from '../mistakes/descriptions.ts';
import { schemaNotWritten } from '../mistakes/schema.ts';
import { exportedToolSchema, READ_EXPORTS_CASE, TIME_TOOL, WEATHER_TOOL } from '../reading/schemas.ts';

export const clearDescriptionsCheck: Check = check({
  id: 'clear-descriptions',
  title: 'the tools and their parameters are described',
  step: 'Step 4',
  points: 5,
  needs: ['weather-schema'],
  cases: { exports: READ_EXPORTS_CASE },
  judge({ exports }) {
    const [weather, time] = [exportedToolSchema(exports, WEATHER_TOOL), exportedToolSchema(exports, TIME_TOOL)];
    return (
      firstOf(weather, [schemaNotWritten, descriptionVague, parameterUndescribed]) ??
      firstOf(time.isWritten ? [time] : [], [descriptionVague, descriptionCopiedFrom(weather), parameterUndescribed])
    );
  },
});
