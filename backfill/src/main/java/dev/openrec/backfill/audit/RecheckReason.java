package dev.openrec.backfill.audit;

/** Why a key is checked a second time beside a stream. */
enum RecheckReason {
    /** The first pass could not judge it. */
    NEWER,
    /** The stream may have overwritten the repair. */
    REPAIRED
}
