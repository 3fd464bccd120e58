package dev.openrec.cli.history;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.HistoryFolderOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.ingest.search.EntityMutationListing;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "explain", description = "List the mutations behind one user, item or session, and which won.")
public final class ExplainCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.EntityArguments entity;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "List this many of the entity's newest events. Default: 50")
    int limit = 50;

    @Mixin
    HistoryFolderOption history;

    @Override
    protected void run() throws IOException {
        require(limit >= 0, "--limit cannot be negative.");
        note("Reading " + history.resolve(settings()));
        HistoryListing listing = history.listAndNoteLosses(settings(), console());
        print(new ExplainPrinter(
                EntityMutationListing.of(entity.toEntity(), data(), listing, limit, clock().instant(), console())));
    }
}
