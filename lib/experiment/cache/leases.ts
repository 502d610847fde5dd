// The leases of running sweeps and jobs, by name.
import { type LeaseHolder, readLeaseHolder, tryAcquireLease } from "../../platform/file-lease";
import { getCachePath } from "./directories";

/** Returns undefined if the lease is free. */
export function getLeaseHolder(name: string): LeaseHolder | undefined {
  return readLeaseHolder(getCachePath("running", name));
}

/** Returns the function that releases the lease, or undefined if it is already held. */
export function tryLease(name: string, label: string): (() => void) | undefined {
  return tryAcquireLease(getCachePath("running", name), label);
}
