import { startPostgres } from '../../../trial/services/postgres.ts';
import { testKills } from './kills.ts';

testKills('PostgreSQL', startPostgres);
