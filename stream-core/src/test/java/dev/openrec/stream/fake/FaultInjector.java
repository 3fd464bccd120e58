package dev.openrec.stream.fake;

/** Told of each boundary in a fake store, where it may throw. */
public interface FaultInjector {
    FaultInjector NONE = boundary -> {};

    void at(String boundary);
}
