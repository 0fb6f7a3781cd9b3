"""What can be assessed."""

from muse_exporter.assess.declared import Job
from muse_exporter.assess.session import Observation

Subject = Observation | Job
