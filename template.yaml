AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Hermit, one memory for AI agents.

# `hermit serve` reads the routes, the table, the queues and the schedules from this file too.

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    CodeUri: functions
    MemorySize: 1024
    Timeout: 29
    Environment:
      Variables:
        HERMIT_URL: !GetAtt Api.ApiEndpoint
        HERMIT_TABLE: !Ref Table
        HERMIT_KMS_KEY: !GetAtt RootKey.Arn
        HERMIT_CHORE_QUEUE: !Ref ChoreQueue
        HERMIT_BURN_QUEUE: !Ref BurnQueue

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: PK, AttributeType: S}
        - {AttributeName: SK, AttributeType: S}
      KeySchema:
        - {AttributeName: PK, KeyType: HASH}
        - {AttributeName: SK, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}

  RootKey:
    Type: AWS::KMS::Key
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      EnableKeyRotation: true

  ChoreQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ChoreDeadLetters.Arn, maxReceiveCount: 5}

  ChoreDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  BurnQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360
      RedrivePolicy: {deadLetterTargetArn: !GetAtt BurnDeadLetters.Arn, maxReceiveCount: 5}

  BurnDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/core

  SearchLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/search

  ChainLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/chain

  McpFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.mcp.handler.handler
      Layers: [!Ref CoreLayer, !Ref SearchLayer]

  RestFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.rest.handler.handler
      Layers: [!Ref CoreLayer, !Ref SearchLayer]

  ImporterFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.importer.handler.handler
      Layers: [!Ref CoreLayer, !Ref SearchLayer]

  WebFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.web.handler.handler
      Layers: [!Ref CoreLayer, !Ref SearchLayer]

  OauthFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.oauth.handler.handler
      Layers: [!Ref CoreLayer, !Ref ChainLayer]

  BurnsFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.burns.handler.handler
      Layers: [!Ref CoreLayer, !Ref ChainLayer]

  MaintenanceFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.maintenance.handler.handler
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      Timeout: 300
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt ChoreQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]
        Hourly:
          Type: Schedule
          Properties:
            Schedule: rate(1 hour)

  BurnVerifierFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.burn_verifier.handler.handler
      Layers: [!Ref CoreLayer, !Ref ChainLayer]
      Timeout: 60
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt BurnQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]

  MonthlyResetFunction:
    Type: AWS::Serverless::Function
    Properties:
      Handler: hermit_functions.monthly_reset.handler.handler
      Layers: [!Ref CoreLayer]
      Timeout: 900
      Events:
        Monthly:
          Type: Schedule
          Properties:
            Schedule: cron(0 0 1 * ? *)

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties: {Name: !Ref AWS::StackName, ProtocolType: HTTP}

  Stage:
    Type: AWS::ApiGatewayV2::Stage
    Properties: {ApiId: !Ref Api, StageName: $default, AutoDeploy: true}

  McpIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt McpFunction.Arn
      PayloadFormatVersion: "2.0"
  McpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /mcp
      Target: !Sub integrations/${McpIntegration}

  RestIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt RestFunction.Arn
      PayloadFormatVersion: "2.0"
  RestRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/{proxy+}
      Target: !Sub integrations/${RestIntegration}
  HealthRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: GET /healthz
      Target: !Sub integrations/${RestIntegration}

  ImporterIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ImporterFunction.Arn
      PayloadFormatVersion: "2.0"
  Import1Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/import
      Target: !Sub integrations/${ImporterIntegration}
  Import2Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/import
      Target: !Sub integrations/${ImporterIntegration}
  Import3Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/{c}/import
      Target: !Sub integrations/${ImporterIntegration}
  Restore1Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/restore
      Target: !Sub integrations/${ImporterIntegration}
  Restore2Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/restore
      Target: !Sub integrations/${ImporterIntegration}
  Restore3Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/{c}/restore
      Target: !Sub integrations/${ImporterIntegration}

  BurnsIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt BurnsFunction.Arn
      PayloadFormatVersion: "2.0"
  BurnsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/credit/burns
      Target: !Sub integrations/${BurnsIntegration}
  BurnRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/credit/burns/{proxy+}
      Target: !Sub integrations/${BurnsIntegration}
  AppBurnsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /app/burns/{proxy+}
      Target: !Sub integrations/${BurnsIntegration}

  OauthIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthFunction.Arn
      PayloadFormatVersion: "2.0"
  DiscoveryRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /.well-known/{proxy+}
      Target: !Sub integrations/${OauthIntegration}
  OauthRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /oauth/{proxy+}
      Target: !Sub integrations/${OauthIntegration}
  SignInRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /auth/{proxy+}
      Target: !Sub integrations/${OauthIntegration}

  WebIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt WebFunction.Arn
      PayloadFormatVersion: "2.0"
  WebRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${WebIntegration}
