import { startPostgres } from '../../../dev/servers/postgres.ts';
import { testKills } from './kills.ts';

testKills('PostgreSQL', startPostgres);
