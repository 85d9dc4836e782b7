"""Making a process ready to rehearse. It must do this before it imports any model."""

import gc

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command


def set_stage() -> None:
    """Open the throwaway database, which needs neither migrations nor safety from a power cut."""
    # At Python's own thresholds, a twentieth of a rehearsal goes on looking for garbage.
    gc.set_threshold(50_000)
    django.setup()
    from studyapp.storage.database import open_database

    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
    settings.DATABASES["default"]["OPTIONS"]["init_command"] = pragmas
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    settings.SECURE_SSL_REDIRECT = False
    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)
    open_database()
