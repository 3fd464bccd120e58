package dev.openrec.cli.history;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.EntityKindArgument;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Feature;
import dev.openrec.datasets.FeatureNameMatcher;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.ingest.search.EntityMutationListing;
import dev.openrec.ingest.search.FeatureExplanation;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "List the mutations behind one entity and which won, or the events behind one feature.")
public final class ExplainCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.EntityArguments entity;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "List this many of the entity's newest events. Default: 50")
    int limit = 50;

    @Option(
            names = "--feature",
            paramLabel = "NAME",
            description = "Show this feature's formula and value, and the events that count towards it.")
    @Nullable
    String featureName;

    @Mixin
    HistoryFolderOption history;

    @Override
    protected void run() throws IOException {
        require(limit >= 0, "--limit cannot be negative.");
        EntityRef named = entity.toEntity();
        EntityKindArgument.requireInCatalog(named.kind(), data());
        // The mutations of a built-in entity do not depend on the catalog, so they can be listed even if its file is
        // lost.
        Catalog catalog = featureName == null && named.kind().isBuiltIn()
                ? BuiltInFeatures.CATALOG
                : new FeatureCatalogStore(data()).inUse();
        Feature feature = featureName == null ? null : featureNamed(featureName, catalog.featuresOf(named.kind()));
        note("Reading " + history.resolve(settings()));
        HistoryListing listing = history.listAndNoteLosses(settings(), console());
        Instant now = clock().instant();
        print(
                feature == null
                        ? new ExplainPrinter(EntityMutationListing.of(
                                named, catalog.projection(), data(), listing, limit, now, console()))
                        : new FeatureExplanationPrinter(FeatureExplanation.of(
                                named, feature, catalog, data(), listing, limit, now, console())));
    }

    private static Feature featureNamed(String name, EntityKindFeatures features) {
        return features.find(name.toLowerCase(Locale.ROOT))
                .orElseThrow(() -> FeatureNameMatcher.noMatch(
                        "--feature",
                        name,
                        features.all().stream().map(Feature::name).toList()));
    }
}
