package dev.openrec.stream.fake;

/** A fake store calls this at each named point where a real store could fail. An implementation may throw there. */
public interface FaultInjector {
    FaultInjector NONE = boundary -> {};

    void at(String boundary);
}
