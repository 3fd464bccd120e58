package dev.openrec.core;

/** Receives the progress of a long-running job. */
public interface ProgressListener {
    ProgressListener SILENT = new ProgressListener() {
        @Override
        public void note(String message) {}

        @Override
        public void advance(String step, long done, long total) {}
    };

    /** Reports a message that the user should see on a line of its own. */
    void note(String message);

    /** Reports a problem that an operator should look at. */
    default void warn(String message) {
        note(message);
    }

    /** Reports how much of a step is done. {@code total} is 0 if it is unknown. Any thread may call this method. */
    void advance(String step, long done, long total);
}
