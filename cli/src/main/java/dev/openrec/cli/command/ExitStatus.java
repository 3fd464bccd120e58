package dev.openrec.cli.command;

/** The exit statuses of every command. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int WRONG_USAGE = 2;
    /** A check ran, and found drift, a mismatch or an exceeded limit. */
    public static final int CHECK_FAILED = 3;

    private ExitStatus() {}
}
