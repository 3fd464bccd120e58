package dev.openrec.client;

import java.util.Collection;
import java.util.List;

/** Signals that the definitions in Redis have no such feature, or no such kind of entity. */
public final class UnknownNameException extends IllegalArgumentException {
    private final String name;
    private final List<String> knownNames;

    UnknownNameException(String message, String name, Collection<String> knownNames) {
        super(message);
        this.name = name;
        this.knownNames = List.copyOf(knownNames);
    }

    public String name() {
        return name;
    }

    /** Returns the names that would have been valid in its place. */
    public List<String> knownNames() {
        return knownNames;
    }
}
