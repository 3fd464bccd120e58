package dev.openrec.stream.runtime;

/** Tells a job's first start from its restarts. Consent to adopt Redis or to accept a loss covers only the first. */
public enum StartKind {
    /** The job has committed no checkpoint since the user started it. */
    FIRST,
    RESTART
}
