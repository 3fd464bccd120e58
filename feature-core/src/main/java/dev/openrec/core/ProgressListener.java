package dev.openrec.core;

/** How a long job tells its caller where it is. */
public interface ProgressListener {
    ProgressListener SILENT = new ProgressListener() {
        @Override
        public void note(String message) {}

        @Override
        public void advance(String step, long done, long total) {}
    };

    /** Something worth a line of its own. */
    void note(String message);

    /** Reports a problem that an operator should look at. */
    default void warn(String message) {
        note(message);
    }

    /** Part of a step is done. {@code total} is 0 if it is not known. May be called from any thread. */
    void advance(String step, long done, long total);
}
