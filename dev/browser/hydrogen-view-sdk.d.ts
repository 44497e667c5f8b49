// The package's `exports` hides its types, and they cover only the parts written in TypeScript.
declare module 'hydrogen-view-sdk';
