package dev.openrec.core.custom;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One mistake in a file of custom features.
 *
 * @param place the key or value that is wrong, or the feature that lacks a key
 * @param unknownWord a word that is none of the {@code validWords}; null if the mistake is of another kind
 */
public record DefinitionMistake(
        JsonPointer place,
        String detail,
        String remedy,
        @Nullable String unknownWord,
        List<String> validWords) {}
