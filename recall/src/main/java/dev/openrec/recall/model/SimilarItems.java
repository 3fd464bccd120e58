package dev.openrec.recall.model;

import java.util.List;

/** The items that are most similar to {@code item} within a scene, most similar first. */
public record SimilarItems(String item, String scene, List<ScoredItem> similar) {}
