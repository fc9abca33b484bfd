export type Rule =
  'S1' | 'S2' | 'S3' | 'S4' | 'S5' | 'S6' | 'S7' | 'S8' | 'S9' | 'S11' | 'Records' | 'Stages' | 'Settling' | 'Error';
