package dev.openrec.recall.model;

import java.io.Serializable;

/**
 * The settings for computing similar items and hot items.
 *
 * @param maxItemsPerUser how many of a user's newest items in a scene are counted
 * @param shrinkage a similarity backed by this many users is halved; 0 gives the plain cosine
 * @param neighbours how many similar items are kept for each item
 * @param hotItems how many hot items are kept for each scene
 */
public record RecallBuildSettings(
        ActionWeights weights, int maxItemsPerUser, int shrinkage, int neighbours, int hotItems)
        implements Serializable {
    public static final RecallBuildSettings DEFAULT = new RecallBuildSettings(ActionWeights.DEFAULT, 500, 3, 50, 1000);
}
