/** The sections that planners add to a study. */
import { axisNames } from '../study/grid.ts';
import { plannerAxes, type StudyWith, studySchemaWith } from '../study/study.ts';
import { optimizeSection } from './optimize/section.ts';

export const PLANNER_SECTIONS = [optimizeSection] as const;

/** The study as run.json holds it. */
export const storedStudySchema = studySchemaWith(PLANNER_SECTIONS);

export type StoredStudy = StudyWith<typeof PLANNER_SECTIONS>;

/** The parameters whose values a planner chooses. */
export const searchedNames = (study: StoredStudy): string[] =>
  plannerAxes(study, PLANNER_SECTIONS).map(({ name }) => name);

/** All that may differ between the points of a run. */
export const variedNames = (study: StoredStudy): string[] => [...axisNames(study), ...searchedNames(study)];
