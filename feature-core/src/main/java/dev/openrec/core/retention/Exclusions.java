package dev.openrec.core.retention;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import java.io.Serializable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The mutations that no job may count: those of erased users, and the events before the cut-off. Each mutation is
 * judged by its own content, so the order in which mutations arrive does not matter.
 *
 * @param version rises each time that records are removed from history; 0 if none has been
 * @param cutOff the epoch second before which events are expired; 0 if there is no cut-off
 */
public record Exclusions(long version, long cutOff, ErasedUsers erased) implements Serializable {
    public static final Exclusions NONE = new Exclusions(0, 0, ErasedUsers.NONE);

    /** Returns why the mutation is excluded, or null if it counts. */
    public RejectionException.@Nullable Reason reasonFor(Mutation mutation) {
        if (erased.covers(mutation)) {
            return RejectionException.Reason.ERASED;
        }
        return isExpired(mutation) ? RejectionException.Reason.EXPIRED : null;
    }

    public boolean excludes(Mutation mutation) {
        return reasonFor(mutation) != null;
    }

    /** Returns the message unless it is excluded. The rejection quotes nothing from the message. */
    public Message check(Message message) throws RejectionException {
        RejectionException.Reason reason = reasonFor(message.mutation());
        if (reason != null) {
            throw new RejectionException(
                    reason,
                    reason == RejectionException.Reason.ERASED
                            ? "it belongs to a user who has been erased"
                            : "the event is older than the cut-off");
        }
        return message;
    }

    /**
     * Refuses a result for a time whose events have expired.
     *
     * @param subject begins the error's sentence, as in "The day 2026-01-31"
     */
    public void checkNotBeforeCutOff(long epochSecond, String subject) {
        if (cutOff > 0 && epochSecond < cutOff) {
            throw new OpenrecException(subject + " is before the cut-off, " + EpochTime.dayOf(cutOff)
                    + ". The events before that day have expired, so the features cannot be computed.");
        }
    }

    /** A delete without an event time is dated by when it was made, and never expires if that is unknown too. */
    private boolean isExpired(Mutation mutation) {
        if (!(mutation instanceof Mutation.OfEvent of) || of.event().time() >= cutOff) {
            return false;
        }
        if (of.event().time() > 0 || !of.version().deleted()) {
            return true;
        }
        long madeAt = of.version().madeAtMillis();
        return madeAt > 0 && madeAt < TimeUnit.SECONDS.toMillis(cutOff);
    }
}
