export interface ClusterVersion {
  readonly major: number;
  readonly minor: number;
  /** Whether Kubernetes acts on `node.kubernetes.io/out-of-service` by default, as it does from 1.26. */
  readonly hasOutOfServiceTaint: boolean;
}

/** The reply to `/version`. */
interface ReportedVersion {
  readonly major?: string;
  readonly minor?: string;
  readonly gitVersion?: string;
  readonly emulationMajor?: string;
  readonly emulationMinor?: string;
}

function fromText(text: string): ClusterVersion | undefined {
  const match = /^v?([1-9]\d{0,2})\.(\d{1,4})(?!\d)/i.exec(text.trim());
  if (!match) return undefined;
  const [major, minor] = [Number(match[1]), Number(match[2])];
  return { major, minor, hasOutOfServiceTaint: major > 1 || minor >= 26 };
}

/** Reads `/version`, or a text such as `1.30` or `v1.30.4-eks-a737599`. Undefined if it names no version. */
export function parseClusterVersion(reported: ReportedVersion | string): ClusterVersion | undefined {
  if (typeof reported === 'string') return fromText(reported);
  const { major = '', minor = '', gitVersion = '', emulationMajor = '', emulationMinor = '' } = reported;
  // A server that emulates an older release has only that release's features.
  return fromText(`${emulationMajor}.${emulationMinor}`) ?? fromText(`${major}.${minor}`) ?? fromText(gitVersion);
}
