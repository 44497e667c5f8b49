import './single-press.ts';
